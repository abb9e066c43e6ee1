/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.apply;

import org.jspecify.annotations.NullMarked;
