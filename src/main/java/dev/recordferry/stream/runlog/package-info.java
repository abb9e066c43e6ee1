/**
 * The record of exports in the bucket. Published runs are described by their manifests, and the rest by small files
 * below {@code status/}. Start with {@link dev.recordferry.stream.runlog.ExportLog}, which reads them, and
 * {@link dev.recordferry.stream.runlog.StatusWriter}, which writes them.
 */
@NullMarked
package dev.recordferry.stream.runlog;

import org.jspecify.annotations.NullMarked;
