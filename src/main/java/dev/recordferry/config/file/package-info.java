/**
 * Reads and validates the settings file, mask files and backfill task files. Start with {@link
 * dev.recordferry.config.file.SettingsFile}.
 */
@NullMarked
package dev.recordferry.config.file;

import org.jspecify.annotations.NullMarked;
