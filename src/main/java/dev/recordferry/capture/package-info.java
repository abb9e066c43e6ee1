/**
 * Change detection: decides which rows a run sends, by comparing row digests with the previous run's state, or from the
 * keys that the source's log reports. Start with {@link dev.recordferry.capture.KeyedScan}.
 */
@NullMarked
package dev.recordferry.capture;

import org.jspecify.annotations.NullMarked;
