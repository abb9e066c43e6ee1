/**
 * Turns a snapshot of the source into a run in the bucket. Start with {@code Exporter}, whose methods are the steps
 * of {@code routes/export.yaml}; {@code SliceExport} handles the rows, and {@code ExportRun} publishes.
 */
@NullMarked
package dev.recordferry.exporter;

import org.jspecify.annotations.NullMarked;
