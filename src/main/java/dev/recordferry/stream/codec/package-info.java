/**
 * The encodings in the bucket: rows as JSON Lines, records as JSON, and checksums. Start with {@link
 * dev.recordferry.stream.codec.RecordEncoder}.
 */
@NullMarked
package dev.recordferry.stream.codec;

import org.jspecify.annotations.NullMarked;
