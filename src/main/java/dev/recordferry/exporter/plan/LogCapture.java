package dev.recordferry.exporter.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.capture.ChangedKeys;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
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
import org.jspecify.annotations.Nullable;

/** What {@code capture=log} adds to a run. With {@code scan}, and in a dry run, it names no keys and all is scanned. */
public final class LogCapture implements AutoCloseable {
    private final ExportContext source;
    private final @Nullable ChangeLog log;
    private Map<TableName, ChangeLog.Coverage> words = Map.of();
    private ChangeLog.@Nullable Position reached;

    /** Waits for rivals, so it must come before the bucket is asked where the last run left off. */
    public LogCapture(ExportContext source, boolean dryRun) {
        this.source = source;
        this.log = source.settings().logCapture() && !dryRun ? open(source) : null;
    }

    private static ChangeLog open(ExportContext source) {
        ChangeLog log = source.database().changeLog(reader(source));
        try {
            log.lock(source.report());
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    public static String reader(ExportContext source) {
        return source.settings().pipeline().pathPrefix() + "\n"
                + source.runs().storage().locate("");
    }

    /** The {@code export --release} command. */
    public static Outcome release(ExportContext source) {
        Manifest.Log last = RunPlan.next(source.runs(), source.settings(), new ExportOptions(false, true, true))
                .latestLog();
        try (ChangeLog log = open(source)) {
            boolean named = last != null && log.release(new ChangeLog.Position(last.name(), last.at()));
            boolean any = log.release(null) || named;
            return Outcome.done(
                    any
                            ? "Released: the source holds no more of its log for this exporter. To go on with this stream, export once with capture=scan."
                            : "The source holds nothing for this exporter.");
        }
    }

    /** A poll that found nothing has moved on too, and says so in the heartbeat. */
    public static ChangeLog.@Nullable Position lastPosition(Runs runs, @Nullable Manifest previous) {
        if (previous == null || previous.log() == null) {
            return null;
        }
        return new ChangeLog.Position(
                previous.log().name(),
                runs.heartbeat()
                        .filter(beat -> beat.stream().equals(previous.stream()) && beat.run() == previous.run())
                        .map(Heartbeat::logAt)
                        .orElse(previous.log().at()));
    }

    /** Before the snapshot. */
    public void prepare(RunPlan plan, ExportSelection.Chooser chooser) {
        if (log != null) {
            log.prepare(
                    lastPosition(source.runs(), plan.previous()),
                    all -> {
                        Set<TableName> chosen = new TreeSet<>(chooser.apply(all));
                        chosen.removeAll(source.settings().where().resolve(all).keySet());
                        return chosen;
                    },
                    marks(plan.previous()),
                    source.report());
        }
    }

    /** For each table that need not be scanned, its changed keys in parts. */
    public Map<TableName, List<Spool>> changedKeys(
            RunPlan plan, Snapshot snapshot, ExportSelection selection, Scratch scratch) {
        if (log == null) {
            return Map.of();
        }
        Map<TableName, String> doubts = doubts(log, plan, snapshot, selection);
        Map<TableName, TableRun> before = plan.previousTables();
        Map<Table, ChangedKeys> sinks = new HashMap<>();
        for (Table table : selection.catalog().tables()) {
            TableRun last = before.get(table.name());
            if (last != null && !plan.full() && !doubts.containsKey(table.name())) {
                sinks.put(table, new ChangedKeys(scratch, last.state().entries()));
            }
        }
        reached = log.read(snapshot, sinks);
        Map<TableName, List<Spool>> keys = new HashMap<>();
        sinks.forEach((table, changed) -> changed.parts().ifPresent(parts -> keys.put(table.name(), parts)));
        return keys;
    }

    /** For {@code check}: how each table would be captured. */
    public Function<TableName, String> check(RunPlan plan, Snapshot snapshot, ExportSelection selection) {
        if (log == null) {
            return table -> "scan";
        }
        ChangeLog.Position from = lastPosition(source.runs(), plan.previous());
        log.check(
                from,
                selection.catalog().tables().stream()
                        .filter(table -> !selection.where().containsKey(table.name()))
                        .toList(),
                source.report());
        Map<TableName, String> doubts = doubts(log, plan, snapshot, selection);
        return table -> doubts.containsKey(table) ? "scan, since " + doubts.get(table) : "log";
    }

    /** Why the log cannot stand in for a scan, for each table where it cannot. */
    private Map<TableName, String> doubts(ChangeLog open, RunPlan plan, Snapshot snapshot, ExportSelection selection) {
        Map<TableName, String> doubts = new HashMap<>();
        List<Table> tables = selection.catalog().tables();
        for (Table table : tables) {
            if (table.key().isEmpty() || !table.keyIsEnforced()) {
                doubts.put(
                        table.name(),
                        table.key().isEmpty()
                                ? "the log cannot name its rows"
                                : "the database does not enforce its key");
            } else if (selection.where().containsKey(table.name())) {
                doubts.put(table.name(), "a row can stop matching without changing");
            } else if (!selection.masks().of(table.name()).conditions().isEmpty()) {
                doubts.put(table.name(), "a row can leave its group without changing");
            }
        }
        Manifest previous = plan.previous();
        words = open.coverage(
                snapshot,
                tables.stream()
                        .filter(table -> !doubts.containsKey(table.name()))
                        .toList(),
                marks(previous));
        words.forEach((table, word) -> Optional.ofNullable(word.scanReason()).ifPresent(why -> doubts.put(table, why)));
        if (previous != null && previous.log() != null) {
            // Renaming an enum's label, or adding to a composite, changes rows and leaves no event.
            boolean typesChanged =
                    !previous.catalog().types().equals(selection.catalog().types());
            for (Table table : tables) {
                if (!previous.log().routes().equals(source.routes().get())) {
                    doubts.putIfAbsent(table.name(), "the routes have changed");
                } else if (typesChanged
                        && table.columns().stream()
                                .map(column -> column.type().kind())
                                .anyMatch(EnumSet.of(DataType.Kind.ENUM, DataType.Kind.OTHER)::contains)) {
                    doubts.putIfAbsent(table.name(), "types have changed");
                }
            }
        }
        return doubts;
    }

    private static Map<TableName, String> marks(@Nullable Manifest previous) {
        return previous == null
                ? Map.of()
                : previous.tables().stream()
                        .filter(table -> table.logMark() != null)
                        .collect(toMap(TableRun::table, TableRun::logMark));
    }

    public @Nullable String mark(TableName table) {
        return words.containsKey(table) ? words.get(table).mark() : null;
    }

    /** What the manifest says of the log. */
    public Manifest.@Nullable Log position() {
        return reached == null
                ? null
                : new Manifest.Log(reached.name(), reached.at(), source.routes().get());
    }

    /** Whether a run is worth publishing even if no row changed, since the next would have to scan again without it. */
    public boolean hasNews(Manifest previous) {
        Manifest.Log now = position();
        Manifest.Log last = previous.log();
        if (now == null || last == null) {
            return (now == null) != (last == null);
        }
        return !now.routes().equals(last.routes())
                || previous.tables().stream().anyMatch(table -> !Objects.equals(table.logMark(), mark(table.table())));
    }

    /** Before a manifest that names the position may exist. */
    public void keep() {
        if (log != null) {
            log.keep();
        }
    }

    /**
     * Once the position is durable. A place in the log that the stream no longer uses is given up.
     *
     * @param last what the run before said of the log
     */
    public void release(Manifest.@Nullable Log last) {
        if (log != null && reached != null) {
            log.advance(reached);
        }
        if (last == null || (reached != null && reached.name().equals(last.name()))) {
            return;
        }
        try (ChangeLog opened = log == null ? open(source) : null) {
            if (requireNonNull(log == null ? opened : log).release(new ChangeLog.Position(last.name(), last.at()))) {
                source.report().line("Released " + last.name() + ", which is no longer needed.");
            }
        } catch (FerryException mayNot) {
            source.report()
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
