package dev.recordferry.app.notify;

import dev.recordferry.config.Settings;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Posts a failure when it is new, once a day while it lasts, and its recovery once. What went before comes from the run
 * log, which all hosts share, and from {@link LocalIncidents} for what that lacks. Nothing here fails a run.
 */
public final class Notifier {
    /** A job that has begun. */
    public interface Run {
        /** For a job that is not posted, such as a dry run. */
        Run SILENT = outcome -> {};

        /** To be called once the outcome, good or bad, is in the log. */
        void ended(Outcome outcome);
    }

    /** Null without a {@code notify.url}. */
    private final @Nullable LocalIncidents local;

    private final BiPredicate<Notification, Report> post;
    private final InstantSource clock;

    /** @param post says whether the webhook took the message, and reports it if not */
    public Notifier(Settings settings, BiPredicate<Notification, Report> post) {
        this(settings, post, PathUtils.getTempDirectory(), InstantSource.system());
    }

    Notifier(Settings settings, BiPredicate<Notification, Report> post, Path folder, InstantSource clock) {
        this.local = settings.notifyUrl()
                .map(url -> new LocalIncidents(
                        folder,
                        String.join(
                                "\n",
                                System.getProperty("user.name"),
                                settings.folder().toString(),
                                url.value())))
                .orElse(null);
        this.post = post;
        this.clock = clock;
    }

    public boolean enabled() {
        return local != null;
    }

    /** For a job that keeps no run log. */
    public Run begin(String part, Report report) {
        return begin(part, () -> RunLog.EMPTY, report);
    }

    /** To be called before the job, which replaces the failure in its run log. */
    public Run begin(String part, Supplier<RunLog> runLog, Report report) {
        if (local == null) {
            return Run.SILENT;
        }
        try {
            return new Watched(part, local, currentFailure(runLog), runLog, report);
        } catch (RuntimeException unreachable) {
            // The job is about to report the same failure.
            return new Watched(part, local, null, () -> RunLog.EMPTY, report);
        }
    }

    private static @Nullable Incident currentFailure(Supplier<RunLog> runLog) {
        return Optional.ofNullable(runLog.get().failure()).map(Incident::of).orElse(null);
    }

    private final class Watched implements Run {
        private final String part;
        private final LocalIncidents incidents;
        private final @Nullable Incident recordedBefore;
        private final Supplier<RunLog> runLog;
        private final Report report;

        Watched(
                String part,
                LocalIncidents incidents,
                @Nullable Incident recordedBefore,
                Supplier<RunLog> runLog,
                Report report) {
            this.part = part;
            this.incidents = incidents;
            this.recordedBefore = recordedBefore;
            this.runLog = runLog;
            this.report = report;
        }

        @Override
        public void ended(Outcome outcome) {
            Optional<Incident> earlier = incidents.find(part).or(() -> Optional.ofNullable(recordedBefore));
            if (!outcome.good()) {
                failed(outcome, earlier);
            } else if (earlier.isPresent()) {
                recovered();
            }
        }

        private void failed(Outcome outcome, Optional<Incident> earlier) {
            Instant now = clock.instant();
            String summary = outcome.safeSummary();
            String kind = Incident.kindOf(outcome.problems());
            Incident same = earlier.filter(it -> it.kind().equals(kind)).orElse(null);
            boolean delivered;
            if (same == null) {
                delivered = post.test(Notification.failed(now, part, summary), report);
            } else {
                delivered = !same.isDueAt(now)
                        || post.test(Notification.failedAgain(now, part, same.since(), summary), report);
            }
            // A local copy of what the run log holds would repeat a recovery that another host has posted.
            if (delivered && isRecorded(kind)) {
                incidents.remove(part, report);
            } else {
                incidents.save(part, new Incident(kind, same == null ? now : same.since(), now, !delivered), report);
            }
        }

        private boolean isRecorded(String kind) {
            try {
                Incident recorded = currentFailure(runLog);
                return recorded != null && recorded.kind().equals(kind);
            } catch (RuntimeException unreachable) {
                return false;
            }
        }

        private void recovered() {
            Instant now = clock.instant();
            if (post.test(Notification.recovered(now, part), report)) {
                incidents.remove(part, report);
            } else {
                incidents.save(part, new Incident("recovered", now, now, true), report);
            }
        }
    }
}
