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
import dev.recordferry.stream.runlog.CurrentStatus;
import dev.recordferry.stream.runlog.ExportLog;
import dev.recordferry.stream.runlog.RecordedFailure;
import dev.recordferry.stream.runlog.StatusFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Records in the bucket what no manifest tells: that an export is under way, or has failed. A short export that
 * succeeds after another writes nothing here.
 */
public final class ExportRecorder {
    /** How an export ended. It has published nothing if nothing had changed. */
    record Result(Outcome outcome, Optional<Manifest> published) {}

    private final ExportContext context;
    private final RunTracker tracker;
    private final Supplier<Optional<Instant>> nextDue;
    private final ExportLog log;

    /** This process's last failure, if the bucket could not take it. */
    private volatile @Nullable RunEntry unrecorded;

    // These two save a read each in the later runs of a schedule.
    private volatile boolean mayHaveForeignStatus = true;
    private volatile boolean mayNameExcluded = true;

    /** The tracker must be the report of the context. */
    public ExportRecorder(ExportContext context, RunTracker tracker, Supplier<Optional<Instant>> nextDue) {
        this.context = context;
        this.tracker = tracker;
        this.nextDue = nextDue;
        this.log = new ExportLog(context.runs());
    }

    /** How this exporter stands now, without the entries. */
    public RunLog current() {
        Optional<Heartbeat> heartbeat = context.runs().heartbeat();
        Heartbeat.Exporter self = signature();
        boolean wroteLast =
                heartbeat.map(Heartbeat::exporter).filter(self::sameAs).isPresent();
        CurrentStatus status = (wroteLast
                        ? Optional.<CurrentStatus>empty()
                        : log.foreignStatus(self).read())
                .or(log.status()::read)
                .orElse(CurrentStatus.NONE);
        RunLog stored = ExportLog.current(heartbeat, status);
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
            tryTo(this::clearStatus);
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

    /**
     * Leaves another export's progress until that ends or counts as interrupted. Otherwise an exporter that is killed and
     * restarted in every run would always seem to be running.
     */
    void storeProgress(ActiveRun run) {
        writableStatus(false).ifPresent(file -> {
            CurrentStatus stored = file.readOr(CurrentStatus.NONE).orElse(CurrentStatus.NONE);
            CurrentStatus status = withInterruption(file, stored, run.began());
            if (status.active() == null || isActive(status, run.began())) {
                file.write(status.withActive(run));
            }
        });
    }

    private void recordFailure(RunEntry failure, @Nullable Throwable cause) {
        RunEntry earlier = unrecorded;
        boolean repeated = earlier != null && failure.repeats(earlier);
        unrecorded = earlier != null && repeated ? failure.countedWith(earlier) : failure;
        try {
            boolean otherDatabase = ExceptionUtils.indexOfType(cause, SourcePosition.OtherDatabaseException.class) >= 0;
            boolean lostRace = ExceptionUtils.indexOfType(cause, ExportRun.ConcurrentExportException.class) >= 0;
            writableStatus(otherDatabase).ifPresent(file -> {
                storeFailure(file, failure, lostRace);
                unrecorded = null;
            });
        } catch (RuntimeException e) {
            // The run's own failure follows, and mostly has the same cause.
            context.report().detail(FerryException.explain(e).getMessage());
        }
        if (unrecorded != null && !repeated) {
            context.report().line("This failure could not be recorded in the bucket, so other hosts will not show it.");
        }
    }

    /** The loser of a race is no standing failure, since the winner keeps the stream current. */
    private void storeFailure(StatusFile<CurrentStatus> file, RunEntry failure, boolean lostRace) {
        if (!file.equals(log.status())) {
            // Its progress was stored before it turned out to be foreign.
            log.status()
                    .readOr(CurrentStatus.NONE)
                    .filter(shared -> isActive(shared, failure.began()))
                    .ifPresent(shared -> store(log.status(), shared.withActive(null)));
        }
        CurrentStatus status = file.readOr(CurrentStatus.NONE).orElse(CurrentStatus.NONE);
        status = isActive(status, failure.began())
                ? status.withActive(null)
                : withInterruption(file, status, failure.began());
        if (lostRace) {
            addToHistory(file, new RecordedFailure(failure, exclusions()));
        }
        store(file, lostRace ? status : withFailure(file, status, failure));
    }

    private static void store(StatusFile<CurrentStatus> file, CurrentStatus status) {
        if (status.active() == null && status.failure() == null) {
            file.delete();
        } else {
            file.write(status);
        }
    }

    private static boolean isActive(CurrentStatus status, Instant began) {
        return status.active() != null && status.active().began().equals(began);
    }

    /** Counts a repetition, and otherwise moves the failure that stood into the history. */
    private CurrentStatus withFailure(StatusFile<CurrentStatus> file, CurrentStatus status, RunEntry failure) {
        RecordedFailure standing = status.failure();
        RunEntry counted = failure;
        if (standing != null && failure.repeats(standing.entry())) {
            counted = failure.countedWith(standing.entry());
        } else if (standing != null) {
            addToHistory(file, standing);
        }
        return status.withFailure(
                new RecordedFailure(counted, exclusions()), nextDue.get().orElse(null));
    }

    /** Turns the progress that a killed export left into a failure. */
    private CurrentStatus withInterruption(StatusFile<CurrentStatus> file, CurrentStatus status, Instant ownStart) {
        ActiveRun other = status.active();
        if (other == null || isActive(status, ownStart) || !other.interrupted(Instant.now())) {
            return status;
        }
        return withFailure(file, status.withActive(null), RunEntry.interrupted("export", other));
    }

    private void addToHistory(StatusFile<CurrentStatus> file, RecordedFailure failure) {
        if (file.equals(log.status())) {
            log.pastFailures().add(failure, exclusions());
        }
    }

    /** Also removes a concurrent exporter's progress, which that stores again unless it was killed. */
    private void clearStatus() {
        if (mayHaveForeignStatus) {
            clear(log.foreignStatus(signature()));
            mayHaveForeignStatus = false;
        }
        clear(log.status());
    }

    private void clear(StatusFile<CurrentStatus> file) {
        file.readOr(CurrentStatus.NONE).ifPresent(status -> {
            RecordedFailure mended = withInterruption(file, status, Instant.MIN).failure();
            if (mended != null) {
                log.pastFailures().add(mended, exclusions());
            }
            file.delete();
        });
    }

    /**
     * Where an export that has not succeeded may write. An exporter that cannot read the stream may have the wrong key,
     * or none, and so writes nowhere. One with another name, or with another database at another address, stays apart.
     */
    private Optional<StatusFile<CurrentStatus>> writableStatus(boolean otherDatabase) {
        Optional<Heartbeat> heartbeat = context.runs().heartbeat();
        if (heartbeat.isEmpty()) {
            // These throw unless the keys fit whatever is there.
            if (context.runs().newest().isEmpty()) {
                var unused = log.status().read();
            }
            return Optional.of(log.status());
        }
        Heartbeat.Exporter self = signature();
        Heartbeat.Exporter owner = heartbeat.get().exporter();
        boolean foreign = owner == null
                ? otherDatabase
                : !self.name().equals(owner.name()) || (otherDatabase && !self.sameAs(owner));
        mayHaveForeignStatus |= foreign;
        return Optional.of(foreign ? log.foreignStatus(self) : log.status());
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
