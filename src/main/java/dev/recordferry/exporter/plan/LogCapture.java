package dev.recordferry.exporter.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.capture.ChangedKeys;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the source's change log for {@code capture=log}. Otherwise, and in a dry run, every table is scanned. */
public final class LogCapture implements AutoCloseable {
    /**
     * What the source's log says about a snapshot.
     *
     * @param changedKeys for each table that needs no scan, its changed keys in parts
     * @param position where the next run begins; null if the log was not read
     */
    public record Result(
            Map<TableName, List<Spool>> changedKeys,
            Map<TableName, ChangeLog.Coverage> coverage,
            Manifest.@Nullable Log position) {
        public @Nullable String mark(TableName table) {
            return coverage.containsKey(table) ? coverage.get(table).mark() : null;
        }

        /** If the capture differs, a run is published even if no row changed, or the next would scan again. */
        public boolean differsFrom(Manifest previous) {
            Manifest.Log last = previous.log();
            if (position == null || last == null) {
                return (position == null) != (last == null);
            }
            return !position.routes().equals(last.routes())
                    || previous.tables().stream()
                            .anyMatch(table -> !Objects.equals(table.logMark(), mark(table.table())));
        }
    }

    /** @param reasons for each table that must be scanned, why the log is not enough */
    private record Scans(Map<TableName, String> reasons, Map<TableName, ChangeLog.Coverage> coverage) {}

    private final ExportContext context;
    private final @Nullable ChangeLog log;

    /** Waits for concurrent exporters, so it must come before the last run's position is read from the bucket. */
    public LogCapture(ExportContext context, boolean dryRun) {
        this.context = context;
        this.log = context.settings().logCapture() && !dryRun ? open(context) : null;
    }

    private static ChangeLog open(ExportContext context) {
        ChangeLog log = context.database().changeLog(reader(context));
        try {
            log.lock(context.report());
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    private static ChangeLog.Position position(Manifest.Log stored) {
        return new ChangeLog.Position(stored.name(), stored.at());
    }

    /** The name by which the source knows this exporter. */
    public static String reader(ExportContext context) {
        return context.settings().pipeline().pathPrefix() + "\n"
                + context.runs().storage().locate("");
    }

    /** The {@code export --release} command. */
    public static Outcome release(ExportContext context) {
        Manifest.Log last = RunPlan.next(context.runs(), context.settings(), new ExportOptions(false, true, true))
                .latestLog();
        try (ChangeLog log = open(context)) {
            boolean named = last != null && log.release(position(last));
            boolean any = log.release(null) || named;
            String released = "Released: the source holds no more of its log for this exporter."
                    + " To go on with this stream, export once with capture=scan.";
            return Outcome.done(any ? released : "The source holds nothing for this exporter.");
        }
    }

    public static ChangeLog.@Nullable Position lastPosition(Runs runs, @Nullable Manifest previous) {
        return lastPosition(previous, heartbeat(runs, previous));
    }

    /** Empty unless that run was captured from the log. */
    private static Optional<Heartbeat> heartbeat(Runs runs, @Nullable Manifest previous) {
        return previous == null || previous.log() == null
                ? Optional.empty()
                : runs.heartbeatOf(previous.stream(), previous.run());
    }

    /** A poll that found no changes also advances the position, and records it in the heartbeat. */
    private static ChangeLog.@Nullable Position lastPosition(
            @Nullable Manifest previous, Optional<Heartbeat> heartbeat) {
        if (previous == null || previous.log() == null) {
            return null;
        }
        Optional<String> polled = heartbeat.map(Heartbeat::logAt);
        return new ChangeLog.Position(
                previous.log().name(), polled.orElse(previous.log().at()));
    }

    /** To be called before the snapshot is taken. */
    public void prepare(RunPlan plan, ExportSelection.Chooser chooser) {
        if (log != null) {
            Optional<Heartbeat> heartbeat = heartbeat(context.runs(), plan.previous());
            log.prepare(
                    lastPosition(plan.previous(), heartbeat),
                    all -> {
                        Set<TableName> chosen = new TreeSet<>(chooser.apply(all));
                        chosen.removeAll(context.settings().where().resolve(all).keySet());
                        chosen.removeAll(context.settings()
                                .pipeline()
                                .types()
                                .choose(all)
                                .framework()
                                .keySet());
                        return chosen;
                    },
                    marks(plan.previous()),
                    heartbeat
                            .map(Heartbeat::versions)
                            .map(Heartbeat.Versions::position)
                            .orElse(null),
                    context.report());
        }
    }

    /** Reads the log up to the snapshot. */
    public Result read(RunPlan plan, Snapshot snapshot, ExportSelection selection, Scratch scratch) {
        if (log == null) {
            return new Result(Map.of(), Map.of(), null);
        }
        Scans scans = scans(log, plan, snapshot, selection);
        Map<TableName, TableRun> before = plan.previousTables();
        Map<Table, ChangedKeys> sinks = new HashMap<>();
        for (Table table : selection.catalog().tables()) {
            TableRun last = before.get(table.name());
            if (last != null && !plan.full() && !scans.reasons().containsKey(table.name())) {
                sinks.put(table, new ChangedKeys(scratch, last.state().entries()));
            }
        }
        ChangeLog.Position reached = log.read(snapshot, sinks);
        Map<TableName, List<Spool>> keys = new HashMap<>();
        sinks.forEach((table, changed) -> changed.parts().ifPresent(parts -> keys.put(table.name(), parts)));
        String routes = context.routes().get();
        return new Result(keys, scans.coverage(), new Manifest.Log(reached.name(), reached.at(), routes));
    }

    /** For {@code check}: how each table would be captured. */
    public Function<TableName, String> check(RunPlan plan, Snapshot snapshot, ExportSelection selection) {
        if (log == null) {
            return table -> "scan";
        }
        ChangeLog.Position from = lastPosition(context.runs(), plan.previous());
        List<Table> ordinary = selection
                .catalog()
                .filterTables(name -> !selection.framework().contains(name) && !VirtualTables.isVirtual(name))
                .tables();
        log.check(from, except(ordinary, selection.where()), context.report());
        Map<TableName, String> reasons = scans(log, plan, snapshot, selection).reasons();
        return table -> reasons.containsKey(table) ? "scan, since " + reasons.get(table) : "log";
    }

    private Scans scans(ChangeLog open, RunPlan plan, Snapshot snapshot, ExportSelection selection) {
        Map<TableName, String> reasons = new HashMap<>();
        List<Table> tables = selection.catalog().tables();
        for (Table table : tables) {
            if (selection.framework().contains(table.name())) {
                reasons.put(table.name(), "few of its rows are exported, if any");
            } else if (VirtualTables.isVirtual(table.name())) {
                reasons.put(table.name(), "the log does not cover it");
            } else if (table.key().isEmpty()) {
                reasons.put(table.name(), "the log cannot identify its rows");
            } else if (!table.keyIsEnforced()) {
                reasons.put(table.name(), "the database does not enforce its key");
            } else if (selection.where().containsKey(table.name())) {
                reasons.put(table.name(), "a row can stop matching without changing");
            } else if (selection.subset().subsetted(table.name())) {
                reasons.put(table.name(), "a row can enter or leave the subset without changing");
            } else if (!selection.masks().of(table.name()).conditions().isEmpty()) {
                reasons.put(table.name(), "a row can leave its group without changing");
            }
        }
        Manifest previous = plan.previous();
        Map<TableName, ChangeLog.Coverage> coverage = open.coverage(snapshot, except(tables, reasons), marks(previous));
        coverage.forEach((table, covered) ->
                Optional.ofNullable(covered.scanReason()).ifPresent(why -> reasons.put(table, why)));
        if (previous != null && previous.log() != null) {
            // Renaming an enum's label, or adding a field to a composite type, changes rows without a log event.
            boolean typesChanged =
                    !previous.catalog().types().equals(selection.catalog().types());
            for (Table table : tables) {
                if (!previous.log().routes().equals(context.routes().get())) {
                    reasons.putIfAbsent(table.name(), "the routes have changed");
                } else if (typesChanged
                        && table.columns().stream()
                                .map(column -> column.type().kind())
                                .anyMatch(EnumSet.of(DataType.Kind.ENUM, DataType.Kind.OTHER)::contains)) {
                    reasons.putIfAbsent(table.name(), "types have changed");
                }
            }
        }
        return new Scans(reasons, coverage);
    }

    private static List<Table> except(List<Table> tables, Map<TableName, String> excluded) {
        return tables.stream()
                .filter(table -> !excluded.containsKey(table.name()))
                .toList();
    }

    private static Map<TableName, String> marks(@Nullable Manifest previous) {
        return Stream.ofNullable(previous)
                .flatMap(run -> run.tables().stream())
                .filter(table -> table.logMark() != null)
                .collect(toMap(TableRun::table, TableRun::logMark));
    }

    /** To be called before a manifest with the position is written. */
    public void keep() {
        if (log != null) {
            log.keep();
        }
    }

    /**
     * Lets the source discard its log up to the position reached, which must be durable by now. Also drops the
     * replication slot of the last run if the stream no longer uses it.
     */
    public void advance(Manifest.@Nullable Log last, Manifest.@Nullable Log reached) {
        if (log != null && reached != null) {
            log.advance(position(reached));
        }
        if (last == null || (reached != null && reached.name().equals(last.name()))) {
            return;
        }
        try (ChangeLog opened = log == null ? open(context) : null) {
            if (requireNonNull(log == null ? opened : log).release(position(last))) {
                context.report().line("Released " + last.name() + ", which is no longer needed.");
            }
        } catch (FerryException notPermitted) {
            context.report()
                    .line("The source may still hold its log for " + last.name()
                            + ". Run `export --release` as the user that capture=log had.");
        }
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
        }
    }
}
