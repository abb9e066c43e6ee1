/**
 * Temporary files and off-heap sets, for data that would not fit in the heap. Start with {@link
 * dev.recordferry.storage.scratch.Scratch}.
 */
@NullMarked
package dev.recordferry.storage.scratch;

import org.jspecify.annotations.NullMarked;
