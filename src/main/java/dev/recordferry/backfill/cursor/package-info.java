/** TODO. */
@NullMarked
package dev.recordferry.backfill.cursor;

import org.jspecify.annotations.NullMarked;
