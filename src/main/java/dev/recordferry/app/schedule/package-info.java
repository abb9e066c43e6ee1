/** Executes a scheduled run, and records its result. Start with {@link dev.recordferry.app.schedule.ScheduledJob}. */
@NullMarked
package dev.recordferry.app.schedule;

import org.jspecify.annotations.NullMarked;
