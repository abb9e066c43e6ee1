/** Online backfills: filling a column of a large, live table in short transactions. */
@NullMarked
package dev.recordferry.backfill;

import org.jspecify.annotations.NullMarked;
