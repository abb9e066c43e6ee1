/**
 * The bucket's format, as docs/format.md specifies it: manifests, data files, state files, the heartbeat, encryption
 * and retention. Start with {@link dev.recordferry.stream.Runs} and {@link dev.recordferry.stream.Manifest}.
 */
@NullMarked
package dev.recordferry.stream;

import org.jspecify.annotations.NullMarked;
