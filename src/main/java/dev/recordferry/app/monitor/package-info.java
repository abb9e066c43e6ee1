/**
 * The status page, health check and metrics that {@code run} serves. Start with {@link
 * dev.recordferry.app.monitor.StatusServer}.
 */
@NullMarked
package dev.recordferry.app.monitor;

import org.jspecify.annotations.NullMarked;
