/**
 * Encodes changes into data files of limited size, and uploads them. Start with {@code FileSplitter}.
 */
@NullMarked
package dev.recordferry.exporter.pack;

import org.jspecify.annotations.NullMarked;
