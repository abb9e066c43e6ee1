/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.log;

import org.jspecify.annotations.NullMarked;
