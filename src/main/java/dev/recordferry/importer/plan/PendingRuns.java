package dev.recordferry.importer.plan;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.EarlierRuns;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Which files of which runs a target needs.
 *
 * @param runs newest first
 * @param tables by the source's name
 * @param copyDown whether some table starts from rows that were put there by other means, such as a restored dump
 */
public record PendingRuns(List<PendingRun> runs, Map<TableName, TableBacklog> tables, boolean copyDown) {
    private static final int RUNS_WORTH_PROGRESS = 100;

    /**
     * Walks back from the newest run until each table has reached its last imported run, or one that holds all its rows.
     *
     * @param copyDownRun the run that a target starts from after a copy-down; else 0
     * @param resync whether each table must start from all its rows
     * @param validate sees each manifest that is used
     */
    static PendingRuns find(
            Runs bucket,
            Report report,
            Manifest newest,
            Map<TableName, TableBacklog> needs,
            long copyDownRun,
            boolean resync,
            Consumer<Manifest> validate) {
        List<PendingRun> runs = new ArrayList<>();
        Map<TableName, TableBacklog> tables = new HashMap<>(needs);
        Map<TableName, TableBacklog> open = new HashMap<>(needs);
        open.values().removeIf(backlog -> backlog.lastImported() >= newest.run() && !backlog.reload());
        // Each pending file has its key, and a long backlog must not hold a copy for each.
        Map<List<String>, List<String>> distinctKeys = new HashMap<>();
        boolean copyDown = false;
        long oldest = expectedOldest(newest, open.values());
        try (EarlierRuns earlier = bucket.before(newest, oldest);
                Report.Progress progress = progress(report, newest.run() - oldest + 1)) {
            for (Manifest run = newest; !open.isEmpty(); progress.advance(1)) {
                validate.accept(run);
                Map<TableName, TableRun> parts = run.byTable();
                List<PendingFile> files = new ArrayList<>();
                open.keySet().retainAll(parts.keySet());
                for (TableName name : List.copyOf(open.keySet())) {
                    TableBacklog backlog = requireNonNull(open.remove(name));
                    TableRun table = requireNonNull(parts.get(name));
                    List<String> key = distinctKeys.computeIfAbsent(
                            run.catalog().table(name).orElseThrow().key(), same -> same);
                    boolean onlyNewer = run.run() == copyDownRun && table.mode() != TableRun.Mode.REPLACE;
                    for (DataFile file : table.files()) {
                        if (backlog.needs(file, run, table)) {
                            files.add(new PendingFile(name, run.run(), file, key, onlyNewer));
                        }
                    }
                    TableBacklog visited = backlog.visit(run, table, key.isEmpty());
                    tables.put(name, visited);
                    if (backlog.startsAt(run, table)) {
                        copyDown |= startsFromCopy(backlog, run, table, copyDownRun, resync);
                    } else {
                        open.put(name, visited);
                    }
                }
                runs.add(new PendingRun(run.stream().intern(), run.run(), List.copyOf(files)));
                if (!open.isEmpty()) {
                    long older = run.run() - 1;
                    run = earlier.next().orElseThrow(() -> missingRun(bucket, newest, older, open));
                }
            }
        }
        return new PendingRuns(List.copyOf(runs), Map.copyOf(tables), copyDown);
    }

    /** The files that hold all rows of a table without a key, as it is at this run. */
    public static List<PendingFile> allRowsOf(Runs bucket, Manifest run, TableName keyless) {
        return find(bucket, line -> {}, run, Map.of(keyless, TableBacklog.FROM_SCRATCH), 0, true, used -> {})
                .runs()
                .stream()
                .flatMap(pending -> pending.files().stream())
                .filter(file -> !file.deletes())
                .toList();
    }

    /** The line is for logs, which show no progress bar. */
    private static Report.Progress progress(Report report, long count) {
        if (count < RUNS_WORTH_PROGRESS) {
            return done -> {};
        }
        report.line("Reading the manifests of up to " + Wording.count(count, "run") + ".");
        return report.progress("Reading", count, "runs");
    }

    /** How far back the walk goes, unless it meets a run that resent a table. */
    private static long expectedOldest(Manifest newest, Collection<TableBacklog> open) {
        long full = newest.newestFull() == null
                ? newest.firstRun()
                : newest.newestFull().run();
        return open.stream()
                .mapToLong(backlog -> backlog.lastImported() < 0
                        ? full
                        : Math.min(backlog.lastImported() + 1, backlog.reload() ? full : newest.run()))
                .map(run -> Math.max(run, newest.firstRun()))
                .min()
                .orElse(newest.run());
    }

    /** Whether the table's oldest run relies on rows that the target already has. Throws where all rows were asked for. */
    private static boolean startsFromCopy(
            TableBacklog backlog, Manifest run, TableRun table, long copyDownRun, boolean resync) {
        boolean partial = !TableBacklog.holdsAllRows(run, table);
        boolean fromCopy = run.run() == copyDownRun || (backlog.initialLoad() && partial);
        if ((fromCopy && resync) || (backlog.reload() && partial)) {
            throw new FerryException("There is no full run to start again from", "Run `export --full` first.");
        }
        return fromCopy;
    }

    /** The run that a copy-down of this date starts from: the oldest that is not older. Empty if all are older. */
    static Optional<Manifest> firstSince(Runs bucket, Manifest newest, Instant date) {
        Optional<Manifest> first = Optional.empty();
        Optional<Manifest> next = Optional.of(newest);
        try (EarlierRuns earlier = bucket.before(newest, newest.firstRun())) {
            while (next.isPresent() && !next.get().time().isBefore(date)) {
                first = next;
                next = first.get().run() == newest.firstRun() ? Optional.empty() : earlier.next();
            }
        }
        return first;
    }

    private static FerryException missingRun(
            Runs bucket, Manifest newest, long run, Map<TableName, TableBacklog> open) {
        Manifest.FullRun full = newest.newestFull();
        boolean onlyLoads = open.values().stream().allMatch(backlog -> backlog.lastImported() < 0 || backlog.reload());
        return new FerryException(
                "Run " + run + " has expired or is missing (" + bucket.locate(run) + "), and it is needed for "
                        + Wording.list(new TreeSet<>(open.keySet())),
                full != null && full.run() > run
                        ? "Start again from run " + full.run() + " with `import --resync`."
                        : "Run `export --full`, and then `import" + (onlyLoads ? "" : " --resync") + "`.");
    }
}
