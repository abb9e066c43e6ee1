package dev.recordferry.stream.runlog;

import dev.recordferry.model.Digest;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.codec.Records;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The record of one stream's exports, which an exporter's or an importer's host can read. */
public final class ExportLog {
    private final Runs runs;
    private final PublishedRuns published;
    private final PastFailures pastFailures;

    public ExportLog(Runs runs) {
        this.runs = runs;
        this.published = new PublishedRuns(runs);
        this.pastFailures = new PastFailures(runs.storage());
    }

    public PublishedRuns published() {
        return published;
    }

    public PastFailures pastFailures() {
        return pastFailures;
    }

    /** The status of the stream's own exporter. */
    public StatusFile<CurrentStatus> status() {
        return new StatusFile<>(runs.storage(), "current", CurrentStatus.class);
    }

    /** The status of an exporter that has been pointed at another's stream. Only that exporter reads it. */
    StatusFile<CurrentStatus> nonOwnerStatus(Heartbeat.Exporter exporter) {
        String name = "foreign-" + Digest.of(exporter.name() + "\n" + exporter.address());
        return new StatusFile<>(runs.storage(), name, CurrentStatus.class);
    }

    /** The current status of the stream's own exporter, without the entries. It takes two reads. */
    public RunLog current() {
        return current(runs.heartbeat(), status().read().orElse(CurrentStatus.NONE));
    }

    /** As {@link #current()}, for an exporter that may not own the stream. */
    public RunLog currentOf(Heartbeat.Exporter exporter) {
        Optional<Heartbeat> heartbeat = runs.heartbeat();
        boolean wroteLast =
                heartbeat.map(Heartbeat::exporter).filter(exporter::sameAs).isPresent();
        Optional<CurrentStatus> separate =
                wroteLast ? Optional.empty() : nonOwnerStatus(exporter).read();
        return current(heartbeat, separate.or(status()::read).orElse(CurrentStatus.NONE));
    }

    private static RunLog current(Optional<Heartbeat> heartbeat, CurrentStatus status) {
        Optional<Heartbeat.Exporter> exporter = heartbeat.map(Heartbeat::exporter);
        Instant succeeded = exporter.map(Heartbeat.Exporter::finished)
                .or(() -> heartbeat.map(Heartbeat::time))
                .orElse(null);
        if (status.failure() == null) {
            Instant nextDue = exporter.map(Heartbeat.Exporter::nextDue).orElse(null);
            return new RunLog(List.of(), status.active(), null, succeeded, nextDue);
        }
        RunEntry failure = status.failure().entry();
        return new RunLog(List.of(), status.active(), failure, failure.ended(), status.nextDue());
    }

    /** Adds the entries to what {@link #current} gave. */
    public RunLog withEntries(RunLog current) {
        long newest = Runs.ifReadable(runs::newest).map(Manifest::run).orElseGet(runs::highestNumber);
        List<RunEntry> all = new ArrayList<>(published.upTo(newest));
        List<RunEntry> failures = new ArrayList<>(pastFailures.entries());
        Optional.ofNullable(current.failure()).ifPresent(failures::add);
        for (RunEntry failure : failures) {
            if (failure.lastRun() == 0) {
                all.add(failure);
            } else {
                all.replaceAll(run -> run.lastRun() == failure.lastRun() ? withLaterFailure(run, failure) : run);
            }
        }
        all.sort(Comparator.comparing(RunEntry::began));
        List<RunEntry> entries = List.of();
        for (RunEntry entry : all) {
            entries = RunLog.append(entries, entry);
        }
        return new RunLog(entries, current.active(), current.failure(), current.lastAttempt(), current.nextDue());
    }

    private static RunEntry withLaterFailure(RunEntry run, RunEntry failure) {
        return Records.with(run, Map.of("result", failure.result(), "problems", failure.problems()));
    }
}
