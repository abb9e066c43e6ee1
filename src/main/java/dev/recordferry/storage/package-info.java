/**
 * The object store that holds the runs: a directory, S3 or an S3-compatible store. Start with {@link
 * dev.recordferry.storage.Storage}.
 */
@NullMarked
package dev.recordferry.storage;

import org.jspecify.annotations.NullMarked;
