/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.read;

import org.jspecify.annotations.NullMarked;
