/**
 * Decides what needs attention, for the status page, the health check, the metrics and the {@code status} command alike.
 * Start with {@link dev.recordferry.app.status.StatusReader}.
 */
@NullMarked
package dev.recordferry.app.status;

import org.jspecify.annotations.NullMarked;
