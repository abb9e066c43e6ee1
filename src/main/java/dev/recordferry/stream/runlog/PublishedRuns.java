package dev.recordferry.stream.runlog;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The last published runs as entries: from their manifests, or from what was saved before retention deleted those. */
public final class PublishedRuns {
    private static final int CONCURRENT_READS = 8;
    private static final Expired NONE_EXPIRED = new Expired(StatusFile.FORMAT, List.of());

    /** The entries that were saved from retention, oldest first. */
    public record Expired(int format, List<RunEntry> runs) {}

    private final Runs runs;
    private final StatusFile<Expired> expired;

    /** Manifests never change, so a status page reads each one once. */
    private final NavigableMap<Long, RunEntry> known = new ConcurrentSkipListMap<>();

    private Runs.@Nullable Overview knownUpTo;
    private long savedUpTo;

    PublishedRuns(Runs runs) {
        this.runs = runs;
        this.expired = new StatusFile<>(runs.storage(), "expired", Expired.class);
    }

    /** Oldest first. */
    synchronized List<RunEntry> upTo(long newest) {
        Runs.Overview last = knownUpTo;
        if (last != null && !overview(last.run()).equals(Optional.of(last))) {
            // The bucket may have been rolled back, and its numbers used again.
            known.clear();
            savedUpTo = 0;
        }
        knownUpTo = overview(newest).orElse(null);
        long oldest = Math.max(1, newest - RunLog.KEPT_RUNS + 1);
        List<Long> unknown = LongStream.rangeClosed(oldest, newest)
                .filter(run -> !known.containsKey(run))
                .boxed()
                .toList();
        Parallel.forEach(
                unknown, CONCURRENT_READS, run -> overview(run).ifPresent(found -> known.put(run, entry(found))));
        if (!known.keySet().containsAll(unknown)) {
            saved().forEach(entry -> known.putIfAbsent(entry.lastRun(), entry));
        }
        known.keySet().removeIf(run -> run < oldest || run > newest);
        return List.copyOf(known.values());
    }

    /**
     * To be called before retention deletes a run. Unless that is too old to be shown, it saves all the last runs.
     *
     * @param limit removes what must not outlast the manifests
     */
    public synchronized void saveBeforeDeleting(long run, long newest, UnaryOperator<RunEntry> limit) {
        if (run > newest - RunLog.KEPT_RUNS && run > savedUpTo) {
            List<RunEntry> entries = upTo(newest);
            RunEntry deleted = known.get(run);
            if (deleted != null && saved().stream().map(RunEntry::began).noneMatch(deleted.began()::equals)) {
                save(entries, limit);
                savedUpTo = newest;
            }
        }
    }

    /** Stores the saved runs again, under the current key and limit. */
    public void rewrite(UnaryOperator<RunEntry> limit) {
        expired.readOr(NONE_EXPIRED).ifPresent(saved -> save(saved.runs(), limit));
    }

    private void save(List<RunEntry> entries, UnaryOperator<RunEntry> limit) {
        expired.write(new Expired(StatusFile.FORMAT, entries.stream().map(limit).toList()));
    }

    private List<RunEntry> saved() {
        return expired.readOr(NONE_EXPIRED).orElse(NONE_EXPIRED).runs();
    }

    private Optional<Runs.Overview> overview(long run) {
        try {
            return runs.overview(run);
        } catch (FerryException e) {
            if (Runs.isUnreadable(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The first release recorded no duration, which shows as zero. */
    private static RunEntry entry(Runs.Overview run) {
        Manifest.Summary summary = requireNonNullElse(run.summary(), new Manifest.Summary(Duration.ZERO, List.of()));
        List<DataFile> files = run.changes().stream()
                .flatMap(change -> change.files().stream())
                .toList();
        List<Outcome.TableResult> tables = run.changes().stream()
                .sorted(Comparator.comparing(TableRun.Change::table))
                .map(PublishedRuns::result)
                .toList();
        return new RunEntry(
                run.began(),
                summary.took(),
                RunEntry.Result.DONE,
                run.run(),
                run.run(),
                "Published " + (run.full() ? "full run " : "run ") + run.run() + ": " + DataFile.describe(files) + ".",
                List.of(),
                tables,
                summary.definitions(),
                1,
                run.began());
    }

    private static Outcome.TableResult result(TableRun.Change change) {
        Map<String, Long> counts = new LinkedHashMap<>();
        String upserts = change.mode() == TableRun.Mode.CHANGES ? "new or changed" : "sent in full";
        counts.put(upserts, records(change, Operation.UPSERT));
        counts.put("deleted", records(change, Operation.DELETE));
        counts.put("unchanged", records(change, Operation.UNCHANGED));
        long rows = counts.values().stream().mapToLong(Long::longValue).sum();
        return new Outcome.TableResult(change.table(), rows, rows == 0 ? "no rows" : Wording.counts(counts));
    }

    private static long records(TableRun.Change change, Operation operation) {
        return change.files().stream()
                .filter(file -> file.operation() == operation)
                .mapToLong(DataFile::records)
                .sum();
    }
}
