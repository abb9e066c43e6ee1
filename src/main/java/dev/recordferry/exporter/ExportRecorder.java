package dev.recordferry.exporter;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.TableSelection;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.SourcePosition;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runlog.RunTracker;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.runlog.ExportLog;
import dev.recordferry.stream.runlog.StatusWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Follows each export, and has {@link StatusWriter} record what no manifest tells: that it is under way, or has failed. A
 * short export that succeeds after another writes nothing there.
 */
public final class ExportRecorder {
    /** How an export ended. It has published nothing if nothing had changed. */
    record Result(Outcome outcome, Optional<Manifest> published) {}

    private final ExportContext context;
    private final RunTracker tracker;
    private final Supplier<Optional<Instant>> nextDue;
    private final ExportLog log;
    private final StatusWriter status;

    /** This process's last failure, if the bucket could not take it. */
    private volatile @Nullable RunEntry unrecorded;

    /** Saves a read in the later runs of a schedule. */
    private volatile boolean mayNameExcluded = true;

    /** The tracker must be the report of the context. */
    public ExportRecorder(ExportContext context, RunTracker tracker, Supplier<Optional<Instant>> nextDue) {
        this.context = context;
        this.tracker = tracker;
        this.nextDue = nextDue;
        this.log = new ExportLog(context.runs());
        this.status = new StatusWriter(context.runs(), this::signature, this::exclusions);
    }

    /** This exporter's current status, without the entries. */
    public RunLog current() {
        Heartbeat.Exporter self = signature();
        RunLog stored = log.currentOf(self);
        RunEntry own = unrecorded;
        return own == null
                        || (stored.lastAttempt() != null && stored.lastAttempt().isAfter(own.ended()))
                ? stored
                : new RunLog(List.of(), stored.active(), own, own.ended(), self.nextDue());
    }

    public RunLog runLog() {
        return log.withEntries(current());
    }

    /** For the heartbeat. */
    Heartbeat.Exporter signature() {
        PipelineSettings pipeline = context.settings().pipeline();
        return new Heartbeat.Exporter(
                pipeline.name(),
                Digest.of(pipeline.database().address()),
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                nextDue.get().orElse(null));
    }

    /** Makes an export and records it. A failure to record changes nothing of its result. */
    Outcome record(Supplier<Result> export) {
        Instant began = Instant.now();
        Result result;
        try (RunTracker.Tracking ignored = tracker.track(began, this::storeProgress)) {
            result = export.get();
        } catch (RuntimeException | Error e) {
            recordFailure(
                    RunEntry.failed(began, List.of(FerryException.explain(e).problem())), e);
            throw e;
        }
        Outcome outcome = result.outcome();
        if (outcome.good()) {
            unrecorded = null;
            tryTo(status::clear);
        } else {
            // The manifest has the tables.
            Outcome problems = new Outcome("", false, outcome.problems(), List.of());
            long run = result.published().map(Manifest::run).orElse(0L);
            recordFailure(RunEntry.of(began, problems, run, run, "", List.of()), null);
        }
        tryTo(() -> updateHistory(result.published()));
        return outcome;
    }

    /** To be called before retention deletes a run. */
    void beforeDeleting(long run, Manifest newest) {
        tryTo(() ->
                log.published().saveBeforeDeleting(run, newest.run(), DefinitionChanges.limitedTo(newest.catalog())));
    }

    /** The history must not name what is now excluded, nor need a retired key once a full run has been made. */
    private void updateHistory(Optional<Manifest> published) {
        published
                .filter(run -> run.full()
                        || (run.summary() != null
                                && !run.summary().definitions().isEmpty()))
                .ifPresent(run -> log.published().rewrite(DefinitionChanges.limitedTo(run.catalog())));
        if (published.filter(Manifest::full).isPresent()) {
            log.pastFailures().rewrite(exclusions());
        } else if (mayNameExcluded) {
            log.pastFailures().forgetExcluded(exclusions());
        }
        mayNameExcluded = false;
    }

    void storeProgress(ActiveRun run) {
        status.storeProgress(run);
    }

    private void recordFailure(RunEntry failure, @Nullable Throwable cause) {
        RunEntry earlier = unrecorded;
        boolean repeated = earlier != null && failure.repeats(earlier);
        unrecorded = earlier != null && repeated ? failure.countedWith(earlier) : failure;
        try {
            if (causedBy(cause, ExportRun.ConcurrentExportException.class)) {
                status.storeLostRace(failure);
            } else {
                status.storeFailure(failure, causedBy(cause, SourcePosition.OtherDatabaseException.class));
            }
            unrecorded = null;
        } catch (RuntimeException e) {
            // The run's own failure follows, and mostly has the same cause.
            context.report().detail(FerryException.explain(e).getMessage());
        }
        if (unrecorded != null && !repeated) {
            context.report().line("This failure could not be recorded in the bucket, so other hosts will not show it.");
        }
    }

    private static boolean causedBy(@Nullable Throwable failure, Class<? extends Throwable> type) {
        return ExceptionUtils.indexOfType(failure, type) >= 0;
    }

    private String exclusions() {
        ExporterSettings settings = context.settings();
        TableSelection tables = settings.pipeline().types();
        return Digest.of(tables.included() + "\n" + tables.excluded() + "\n" + tables.lifted() + "\n"
                + settings.excludedObjects());
    }

    private void tryTo(Runnable recording) {
        try {
            recording.run();
        } catch (RuntimeException e) {
            context.report()
                    .line("Cannot update the record of exports. "
                            + FerryException.explain(e).getMessage());
        }
    }
}
