package dev.recordferry.stream.runlog;

import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Runs;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Updates an exporter's {@link CurrentStatus} as its exports make progress, fail and succeed. A failure that is no
 * longer the current one moves to {@link PastFailures}.
 */
public final class StatusWriter {
    private final Runs runs;
    private final ExportLog log;
    private final Supplier<Heartbeat.Exporter> exporter;
    private final Supplier<String> exclusions;

    /** Saves a read in the later runs of a schedule. */
    private volatile boolean mayHaveNonOwnerStatus = true;

    /**
     * @param exporter who is writing, and when its next run is due
     * @param exclusions as in {@link RecordedFailure}
     */
    public StatusWriter(Runs runs, Supplier<Heartbeat.Exporter> exporter, Supplier<String> exclusions) {
        this.runs = runs;
        this.log = new ExportLog(runs);
        this.exporter = exporter;
        this.exclusions = exclusions;
    }

    /**
     * Leaves another export's progress until that ends or counts as interrupted. Otherwise an exporter that is killed and
     * restarted in every run would always seem to be running.
     */
    public void storeProgress(ActiveRun run) {
        StatusFile<CurrentStatus> file = writableStatus(false);
        CurrentStatus status = withInterruption(file, read(file), run.began());
        if (status.active() == null || isActive(status, run.began())) {
            file.write(status.withActive(run));
        }
    }

    /**
     * Makes this the current failure, and removes the failed export's progress.
     *
     * @param otherDatabase whether the export found that its source is not the stream's
     */
    public void storeFailure(RunEntry failure, boolean otherDatabase) {
        StatusFile<CurrentStatus> file = writableStatus(otherDatabase);
        store(file, withFailure(file, endProgress(file, failure.began()), failure));
    }

    /** The loser of a race goes straight into the history, since the winner keeps the stream current. */
    public void storeLostRace(RunEntry failure) {
        StatusFile<CurrentStatus> file = writableStatus(false);
        CurrentStatus status = endProgress(file, failure.began());
        addToHistory(file, new RecordedFailure(failure, exclusions.get()));
        store(file, status);
    }

    /** After a success. Also removes a concurrent exporter's progress, which that stores again unless it was killed. */
    public void clear() {
        if (mayHaveNonOwnerStatus) {
            clear(log.nonOwnerStatus(exporter.get()));
            mayHaveNonOwnerStatus = false;
        }
        clear(log.status());
    }

    private void clear(StatusFile<CurrentStatus> file) {
        file.readOr(CurrentStatus.NONE).ifPresent(status -> {
            RecordedFailure resolved =
                    withInterruption(file, status, Instant.MIN).failure();
            if (resolved != null) {
                log.pastFailures().add(resolved, exclusions.get());
            }
            file.delete();
        });
    }

    /**
     * Where an export that has not succeeded may write. An exporter that cannot read the stream may have the wrong key,
     * or none, so this throws for it. One with another name, or with another database at another address, does not own
     * the stream, and gets a file of its own.
     */
    private StatusFile<CurrentStatus> writableStatus(boolean otherDatabase) {
        Optional<Heartbeat> heartbeat = runs.heartbeat();
        if (heartbeat.isEmpty()) {
            // These throw unless the keys fit whatever is there.
            if (runs.newest().isEmpty()) {
                var unused = log.status().read();
            }
            return log.status();
        }
        Heartbeat.Exporter self = exporter.get();
        Heartbeat.Exporter owner = heartbeat.get().exporter();
        boolean nonOwner = owner == null
                ? otherDatabase
                : !self.name().equals(owner.name()) || (otherDatabase && !self.sameAs(owner));
        mayHaveNonOwnerStatus |= nonOwner;
        return nonOwner ? log.nonOwnerStatus(self) : log.status();
    }

    /** The file's status without the progress of the export that began then. The caller stores it. */
    private CurrentStatus endProgress(StatusFile<CurrentStatus> file, Instant began) {
        if (!file.equals(log.status())) {
            // The export stored its progress before it found that it does not own the stream.
            CurrentStatus owners = read(log.status());
            if (isActive(owners, began)) {
                store(log.status(), owners.withActive(null));
            }
        }
        CurrentStatus status = read(file);
        return isActive(status, began) ? status.withActive(null) : withInterruption(file, status, began);
    }

    /** Counts a repetition, and otherwise moves the current failure into the history. */
    private CurrentStatus withFailure(StatusFile<CurrentStatus> file, CurrentStatus status, RunEntry failure) {
        RecordedFailure current = status.failure();
        RunEntry counted = failure;
        if (current != null && failure.repeats(current.entry())) {
            counted = failure.countedWith(current.entry());
        } else if (current != null) {
            addToHistory(file, current);
        }
        return status.withFailure(
                new RecordedFailure(counted, exclusions.get()), exporter.get().nextDue());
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
            log.pastFailures().add(failure, exclusions.get());
        }
    }

    private static boolean isActive(CurrentStatus status, Instant began) {
        return status.active() != null && status.active().began().equals(began);
    }

    private static CurrentStatus read(StatusFile<CurrentStatus> file) {
        return file.readOr(CurrentStatus.NONE).orElse(CurrentStatus.NONE);
    }

    private static void store(StatusFile<CurrentStatus> file, CurrentStatus status) {
        if (status.active() == null && status.failure() == null) {
            file.delete();
        } else {
            file.write(status);
        }
    }
}
