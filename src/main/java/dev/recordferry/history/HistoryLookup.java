package dev.recordferry.history;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the history of a table: by its triggers, which follow a rename, or else by the name that its notes give. */
final class HistoryLookup {
    private final HistoryEngine engine;
    private final List<TableName> tables;
    private final Map<TableName, TableName> attached;

    /** For each history table that could be read, the table it is about. */
    private final Map<TableName, TableName> subjects = new TreeMap<>();

    private final Map<TableName, SetupTimeline> setups = new HashMap<>();

    /** History tables that could not be read, each with the reason. */
    final Map<TableName, FerryException> unreadable = new TreeMap<>();

    /** History tables that were dropped from under their triggers, with the table that those are on. */
    final Map<TableName, TableName> orphans = new TreeMap<>();

    HistoryLookup(HistoryEngine engine) {
        this.engine = engine;
        this.tables = engine.tables();
        this.attached = engine.attached();
        for (TableName log : tables.stream().filter(HistoryLookup::isLog).toList()) {
            try {
                SetupTimeline read = new SetupTimeline(new HistoryTable(engine, log));
                if (!read.isEmpty()) {
                    setups.put(log, read);
                    subjects.put(log, attached.getOrDefault(log, noted(log, read.subject())));
                }
            } catch (FerryException e) {
                unreadable.put(log, e);
            }
        }
        attached.keySet().stream()
                .filter(log -> !tables.contains(log))
                .forEach(log -> orphans.put(log, attached.get(log)));
    }

    /** A history stands beside its table, also in a copied or renamed schema, unless the table was moved away. */
    private TableName noted(TableName log, TableName subject) {
        TableName beside = new TableName(log.schema(), subject.name());
        return !tables.contains(beside) && tables.contains(subject) ? subject : beside;
    }

    static boolean isLog(TableName table) {
        return table.name().startsWith(HistoryEngine.PREFIX);
    }

    /** A table that exists. */
    TableName table(String typed) {
        List<TableName> candidates =
                tables.stream().filter(table -> !isLog(table)).sorted().toList();
        return NameResolver.table(candidates, typed)
                .orElseThrow(() -> new SettingsException("There is no table " + typed + "."
                        + (candidates.isEmpty() ? "" : " There are " + Wording.list(candidates) + ".")));
    }

    /** The history of a table, which may have been dropped. */
    RecordedTable require(String typed) {
        TableName table = NameResolver.table(
                        Stream.concat(tables.stream(), subjects.values().stream())
                                .toList(),
                        typed)
                .orElseGet(() -> table(typed));
        return find(table)
                .orElseThrow(
                        () -> new FerryException(table + " has no history. `history enable` starts recording it."));
    }

    Optional<RecordedTable> find(TableName table) {
        unreadable.forEach((log, why) -> {
            if (table.equals(attached.get(log)) || log.equals(NameResolver.log(table, other -> false))) {
                throw why;
            }
        });
        return subjects.keySet().stream()
                .filter(log -> table.equals(subjects.get(log)))
                .max(Comparator.<TableName, Boolean>comparing(attached::containsKey)
                        .thenComparing(log ->
                                requireNonNull(setups.get(log)).latest().note().at()))
                .map(this::recorded);
    }

    List<RecordedTable> all() {
        return subjects.keySet().stream().map(this::recorded).toList();
    }

    /** Where a table that has no history gets one. An enable that broke off is taken up again. */
    TableName newLog(TableName table) {
        return attached.keySet().stream()
                .filter(log -> table.equals(attached.get(log)))
                .findFirst()
                .orElseGet(
                        () -> NameResolver.log(table, log -> subjects.containsKey(log) || attached.containsKey(log)));
    }

    private RecordedTable recorded(TableName log) {
        TableName table = requireNonNull(subjects.get(log));
        SetupTimeline notes = requireNonNull(setups.get(log));
        HistorySetup last = notes.latest().setup();
        boolean exists = tables.contains(table);
        TrackedTable shape = exists
                ? engine.describe(table)
                : new TrackedTable(
                        table,
                        last.columns().stream()
                                .map(column -> TrackedTable.Field.of(column.name(), column.type()))
                                .toList(),
                        last.key(),
                        Map.of(),
                        Map.of(),
                        null);
        return new RecordedTable(new HistoryTable(engine, log), notes, shape, exists);
    }
}
