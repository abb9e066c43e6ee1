/**
 * What the engines' readers share. SqlSampler samples a table for the masking checks, with KeyRanges and Reservoir,
 * and has the server validate candidate values. SelectList, SnapshotErrors and Polling serve the snapshots and change
 * logs. Start with SqlSampler.
 */
@NullMarked
package dev.recordferry.database.sample;

import org.jspecify.annotations.NullMarked;
