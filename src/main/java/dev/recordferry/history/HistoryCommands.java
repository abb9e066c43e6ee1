package dev.recordferry.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.history.AuthorSetting;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code history} commands on one database. Tables, columns and keys are given as someone typed them. */
public final class HistoryCommands {
    /**
     * What to change about a table's columns when enabling.
     *
     * @param include columns to record that were excluded before
     * @param renamed new names by old, for engines that do not tell
     */
    public record Options(List<String> exclude, List<String> include, Map<String, String> renamed) {
        public static final Options NONE = new Options(List.of(), List.of(), Map.of());
    }

    private final HistoryEngine engine;
    private final HistoryLookup catalogue;
    private final Consumer<String> out;
    private final Consumer<String> aside;

    /** @param aside takes remarks that must stay out of SQL and JSON */
    public HistoryCommands(HistoryEngine engine, Consumer<String> out, Consumer<String> aside) {
        this.engine = engine;
        this.catalogue = new HistoryLookup(engine);
        this.out = out;
        this.aside = aside;
    }

    /** Changes nothing unless all the tables can have a history. */
    public void enable(List<String> typed, Options options, boolean print) {
        List<TrackedTable> tables = typed.stream()
                .map(catalogue::table)
                .distinct()
                .map(engine::describe)
                .toList();
        for (TrackedTable table : tables) {
            if (table.key().isEmpty() || table.refusal() != null) {
                throw new FerryException("Cannot record the history of " + table.name() + ": "
                        + requireNonNullElse(
                                table.refusal(), "it has no primary key, by which an entry names its row. Add one")
                        + ".");
            }
        }
        Stream.of(options.exclude(), options.include(), options.renamed().values())
                .flatMap(Collection::stream)
                .forEach(column -> {
                    if (tables.stream()
                            .allMatch(table ->
                                    NameResolver.match(table.names(), column).isEmpty())) {
                        throw new SettingsException("There is no column " + column + " in " + Wording.list(typed)
                                + ". Nothing was changed.");
                    }
                });
        List<Runnable> jobs =
                tables.stream().map(table -> enabling(table, options, print)).toList();
        jobs.forEach(Runnable::run);
    }

    private Runnable enabling(TrackedTable table, Options options, boolean print) {
        Optional<RecordedTable> earlier = catalogue.find(table.name());
        for (String old : options.renamed().keySet()) {
            if (NameResolver.match(
                                    table.names(),
                                    requireNonNull(options.renamed().get(old)))
                            .isPresent()
                    && earlier.flatMap(found -> NameResolver.match(
                                    found.setups().latest().setup().names(), old))
                            .isEmpty()) {
                throw new SettingsException(
                        "The history of " + table.name() + " knows no column " + old + ". Nothing was changed.");
            }
        }
        EnablePlan plan =
                new EnablePlan(table, earlier.map(RecordedTable::setups).orElse(null), options);
        TableName log = earlier.map(found -> found.log().name()).orElseGet(() -> catalogue.newLog(table.name()));
        HistorySetup setup = plan.setup(earlier.isPresent()
                && earlier.get().setups().enabled()
                && engine.examine(table, log, plan.setup(true)).off().isEmpty());
        List<String> script = engine.enabling(table, log, setup);
        return () -> {
            List<String> excluded = setup.names(true);
            apply(
                    script,
                    print,
                    "Recording " + table.name() + " in " + log
                            + (excluded.isEmpty() ? "" : ", without " + Wording.list(excluded)) + ".");
            Set<String> derived = table.derivedFrom(excluded);
            if (!derived.isEmpty()) {
                aside.accept(Wording.list(derived) + " stays out, since it is generated from an excluded column.");
            }
            if (!plan.suspects.isEmpty()) {
                aside.accept(Wording.list(plan.suspects)
                        + " stays out, since it may be an excluded column under a new name. --include records it.");
            }
            earlier.map(found -> found.setups().latest().setup().names(false).stream()
                            .filter(excluded::contains)
                            .toList())
                    .filter(columns -> !columns.isEmpty())
                    .ifPresent(columns -> aside.accept("Earlier entries still hold values of " + Wording.list(columns)
                            + ". `history prune` removes them."));
            engine.examine(table, log, setup).blind().forEach(aside);
        };
    }

    public void disable(List<String> typed, boolean print) {
        for (RecordedTable recorded : typed.stream().map(catalogue::require).toList()) {
            TableName log = recorded.log().name();
            apply(
                    engine.disabling(log, SetupTimeline.naming(recorded.table().name())),
                    print,
                    "No longer recording " + recorded.table().name() + ". Its entries stay in " + log + ".");
        }
    }

    private void apply(List<String> script, boolean print, String done) {
        if (print) {
            script.forEach(statement -> out.accept(engine.printed(statement)));
        } else {
            script.forEach(engine.sql()::run);
            out.accept(done);
        }
    }

    /** Prints entries, oldest first, as one snapshot has them. */
    public void show(
            String table, @Nullable String typedKey, @Nullable String author, @Nullable Instant since, boolean json) {
        RecordedTable recorded = catalogue.require(table);
        String key = typedKey == null ? null : recorded.key(typedKey);
        HistoryPrinter printer = new HistoryPrinter(recorded, out);
        begin(Connection.TRANSACTION_REPEATABLE_READ);
        Iterator<HistoryEntry> entries = recorded.log().find(key, author, since).iterator();
        if (!entries.hasNext() && !json) {
            out.accept("No entries.");
        }
        Consumer<HistoryEntry> print = json ? printer::json : printer::text;
        entries.forEachRemaining(entry -> (entry.kind() == HistoryEntry.Kind.MOVED
                        ? recorded.log().arrival(entry)
                        : Optional.of(entry))
                .ifPresent(print));
    }

    /** Prints the row that had a key at a time. */
    public void at(String table, String typedKey, Instant time, boolean json) {
        RecordedTable recorded = catalogue.require(table);
        String key = recorded.key(typedKey);
        begin(Connection.TRANSACTION_REPEATABLE_READ);
        PastRow past = PastRow.of(recorded, key, time, false);
        if (json) {
            new HistoryPrinter(recorded, out).json(past);
        } else {
            new HistoryPrinter(recorded, out).text(past);
        }
        past.caveats().forEach(aside);
    }

    /** Makes a row what it was, in one transaction. An empty author stands for the database user. */
    public void revert(String table, String typedKey, Instant time, String author, boolean dryRun) {
        RecordedTable recorded = catalogue.require(table);
        String key = recorded.key(typedKey);
        begin(Connection.TRANSACTION_READ_COMMITTED);
        PastRow past = PastRow.of(recorded, key, time, true);
        List<String> report = new ArrayList<>();
        engine.sql()
                .with(connection -> AuthorSetting.of(connection).during(connection, author, same -> {
                    new Revert(recorded, past, report::add).run();
                    return report;
                }));
        if (dryRun) {
            engine.sql().rollback();
            report.add("That was a dry run, and was rolled back.");
        } else {
            engine.sql().commit();
        }
        report.forEach(out);
        past.caveats().forEach(aside);
    }

    /** Removes old entries of these tables, or of all if none is named. */
    public void prune(List<String> typed, Instant before, boolean dryRun) {
        if (typed.isEmpty() && !catalogue.unreadable.isEmpty()) {
            throw catalogue.unreadable.values().iterator().next();
        }
        List<RecordedTable> chosen = typed.isEmpty()
                ? catalogue.all()
                : typed.stream().map(catalogue::require).toList();
        if (chosen.isEmpty()) {
            out.accept("No table has a history.");
        }
        for (RecordedTable recorded : chosen) {
            long count = recorded.log().countBefore(before);
            if (!dryRun) {
                recorded.log().prune(before);
            }
            out.accept((dryRun ? "Would remove " : "Removed ") + Wording.number(count)
                    + (count == 1 ? " entry" : " entries") + " of "
                    + recorded.table().name() + " from before " + Wording.time(before) + ".");
        }
    }

    /** A line for each table whose history is enabled, and what to do about those that are at fault. Nothing if there is none. */
    public Optional<Outcome> check(String database) {
        Map<TableName, String> lines = new TreeMap<>();
        Set<TableName> faulty = new HashSet<>();
        String again = " Run `history enable " + database + " %s`.";
        for (RecordedTable recorded : catalogue.all()) {
            TableName table = recorded.table().name();
            if (recorded.setups().enabled()) {
                HistoryEngine.Findings found = recorded.examine();
                String faults = Stream.concat(found.off().stream(), found.stale().stream())
                        .collect(joining(" "));
                String remedy = recorded.exists()
                        ? again.formatted(table)
                        : " Run `history disable " + database + " " + table + "`.";
                String all =
                        ((faults.isEmpty() ? "" : faults + remedy + " ") + String.join(" ", found.blind())).strip();
                lines.put(
                        table,
                        all.isEmpty()
                                ? "recorded since "
                                        + Wording.time(recorded.setups().since())
                                : all);
                if (!all.isEmpty()) {
                    faulty.add(table);
                }
            }
        }
        catalogue.orphans.forEach((log, table) -> {
            lines.put(table, "Its history table is gone, so nothing is recorded." + again.formatted(table));
            faulty.add(table);
        });
        catalogue.unreadable.forEach((log, why) -> {
            lines.put(log, "Not checked. " + why.getMessage());
            // An exporter's user is meant to have no right to history.
            if (!(why instanceof Sql.Failed failed && engine.denied(failed))) {
                faulty.add(log);
            }
        });
        String report = String.join("\n", Wording.byTable(lines)) + "\n";
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        faulty.isEmpty()
                                ? Outcome.done(report + "Found no fault in history.")
                                : Outcome.bad(report + "History is at fault for "
                                        + Wording.count(faulty.size(), "table") + "."));
    }

    /** Closing the engine rolls back what is not committed. */
    private void begin(int isolation) {
        engine.sql().with(connection -> {
            connection.setTransactionIsolation(isolation);
            connection.setAutoCommit(false);
            return connection;
        });
    }
}
