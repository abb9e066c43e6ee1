/**
 * Shares schedules between several nodes through Quartz's tables in a database. Start with {@link
 * dev.recordferry.app.cluster.Cluster}.
 */
@NullMarked
package dev.recordferry.app.cluster;

import org.jspecify.annotations.NullMarked;
