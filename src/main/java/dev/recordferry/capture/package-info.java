/** Decides which rows a run sends, by comparing digests with those of the run before. */
@NullMarked
package dev.recordferry.capture;

import org.jspecify.annotations.NullMarked;
