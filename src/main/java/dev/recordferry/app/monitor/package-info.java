/** The status page, health and metrics that {@code run} serves. */
@NullMarked
package dev.recordferry.app.monitor;

import org.jspecify.annotations.NullMarked;
