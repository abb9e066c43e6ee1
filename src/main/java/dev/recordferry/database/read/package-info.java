/**
 * What the engines' snapshots and change logs share: SelectList, SnapshotErrors and Polling. To follow a read, start
 * with an engine's own read package.
 */
@NullMarked
package dev.recordferry.database.read;

import org.jspecify.annotations.NullMarked;
