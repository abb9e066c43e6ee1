/**
 * The record of an importer's runs, in the target's table {@code recordferry_runs}. Start with {@link
 * dev.recordferry.importer.runlog.ImportRecorder}.
 */
@NullMarked
package dev.recordferry.importer.runlog;

import org.jspecify.annotations.NullMarked;
