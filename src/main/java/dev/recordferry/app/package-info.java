/**
 * Builds the exporters, importers, followers and backfills from the settings, and runs them on their schedules. Start
 * with {@link dev.recordferry.app.Ferry}.
 */
@NullMarked
package dev.recordferry.app;

import org.jspecify.annotations.NullMarked;
