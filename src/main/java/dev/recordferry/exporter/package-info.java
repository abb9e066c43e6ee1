/** Turns a snapshot of the source into a run in the bucket. {@code routes/export.yaml} gives the order of the steps. */
@NullMarked
package dev.recordferry.exporter;

import org.jspecify.annotations.NullMarked;
