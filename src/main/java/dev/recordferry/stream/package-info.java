/** The bucket's format: manifests, data files, state files, the heartbeat and retention. See docs/format.md. */
@NullMarked
package dev.recordferry.stream;

import org.jspecify.annotations.NullMarked;
