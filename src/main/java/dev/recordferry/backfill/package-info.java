/**
 * Online backfills: filling a column of a large, live table in short transactions. Start with {@link BackfillRun}.
 * {@link KeysetScan} opens one cursor after another, and {@link BatchWriter} commits each batch.
 */
@NullMarked
package dev.recordferry.backfill;

import org.jspecify.annotations.NullMarked;
