/** Temporary files, for what would not fit in the heap. */
@NullMarked
package dev.recordferry.storage.scratch;

import org.jspecify.annotations.NullMarked;
