package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.runlog.RunLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;

/** Decides whether a scheduled run was missed. Any attempt counts, by any host or command, and whatever its result. */
final class ScheduleRules {
    /** Covers a cluster's takeover, a restart, clocks that differ a little, and a record that trails the runs. */
    static final Duration GRACE = Duration.ofMinutes(1);

    private ScheduleRules() {}

    /**
     * When the run was due that should have followed the last attempt, if it is overdue. If the cron has changed since
     * that attempt, nobody knows when, so a run is due only once both the old and the new cron have called for one.
     */
    static Optional<Instant> missed(Pipeline pipeline, Instant lastAttempt, RunLog log, Instant now) {
        return pipeline.nextRunAfter(lastAttempt)
                .map(due -> ObjectUtils.max(due, log.nextDue()))
                .filter(due -> isOverdue(due, log, now));
    }

    /** For a pipeline whose settings are on another host. */
    static Optional<Instant> missed(RunLog log, Instant now) {
        return Optional.ofNullable(log.nextDue()).filter(due -> isOverdue(due, log, now));
    }

    /** A run under way is never overdue, and one that was interrupted is reported as that. */
    private static boolean isOverdue(Instant due, RunLog log, Instant now) {
        return log.active() == null && now.isAfter(due.plus(GRACE));
    }
}
