/**
 * Change detection: decides which rows a run sends, by comparing row digests with the previous run's state, or from the
 * keys that the source's log reports. Start with {@link dev.recordferry.capture.KeyedScan}, which looks every row up in a
 * {@code StateIndex}.
 *
 * <p>{@link dev.recordferry.capture.FilteredScan} gets only the written rows. Its {@code ShardedIndex} loads the shards
 * that those need, each as a {@code LayeredIndex} over a sparse {@code RangeIndex} if the keys allow it, and a {@code
 * DeleteSearch} finds the deletes.
 */
@NullMarked
package dev.recordferry.capture;

import org.jspecify.annotations.NullMarked;
