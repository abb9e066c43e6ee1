package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Builds the indexes of loaded shadow tables, and validates the foreign keys among them, on several connections. A
 * validation excludes other work on its table, so there are two phases:
 *
 * <ol>
 *   <li>The unique indexes, which foreign keys need, and all those of a table that is too large for one connection.
 *   <li>For each table on one connection, its other indexes and then its foreign keys.
 * </ol>
 */
final class ShadowConstraints {
    /** What is left to do on a table in the second phase. */
    private record Rest(long rows, List<ShadowIndex> indexes, List<ShadowForeignKey> foreignKeys) {
        long weight() {
            return rows * (indexes.size() + (long) foreignKeys.size());
        }
    }

    private final Collection<ShadowTable> tables;
    private final Map<TableName, ShadowTable> loaded;
    private final List<Sql> connections;
    private final long indexEntries;

    /**
     * @param loaded the tables that rows were copied into. The others may get theirs from a staging table.
     * @param connections in auto-commit mode
     */
    ShadowConstraints(Collection<ShadowTable> tables, Set<TableName> loaded, List<Sql> connections) {
        this.tables = tables;
        this.loaded = tables.stream()
                .filter(shadow -> loaded.contains(shadow.table().name()))
                .collect(toMap(shadow -> shadow.table().name(), shadow -> shadow));
        this.connections = connections;
        this.indexEntries =
                tables.stream().mapToLong(ShadowConstraints::indexEntries).sum();
    }

    void build(Report report) {
        long rows = 0;
        boolean validates = false;
        // A table's rows are divided equally among its indexes and foreign keys.
        Map<TableName, Long> rowsPerStep = new HashMap<>();
        for (ShadowTable table : tables) {
            int foreignKeys = foreignKeys(table).size();
            int steps = indexes(table).size() + foreignKeys;
            if (steps > 0) {
                rows += table.rows();
                validates |= foreignKeys > 0;
                rowsPerStep.put(table.shadowName(), table.rows() / steps);
            }
        }
        try (Report.Progress progress = report.progress(validates ? "Indexing and validating" : "Indexing", rows)) {
            Consumer<TableName> afterStep = table -> progress.advance(requireNonNull(rowsPerStep.get(table)));
            buildFirstIndexes(afterStep);
            finishTables(afterStep);
        }
    }

    /** The largest first. */
    private void buildFirstIndexes(Consumer<TableName> afterStep) {
        List<ShadowIndex> first = tables.stream()
                .flatMap(table -> indexes(table).stream().filter(index -> comesFirst(table, index)))
                .sorted(Comparator.comparing(ShadowIndex::sharesTable)
                        .thenComparingLong(ShadowIndex::rows)
                        .reversed())
                .toList();
        Queue<ShadowIndex> keys = new ConcurrentLinkedQueue<>();
        inParallel(first, (index, sql) -> {
            if (index.build(sql, getsOneCore(index))) {
                keys.add(index);
            }
            afterStep.accept(index.table());
        });
        keys.forEach(key -> key.addKey(connections.get(0)));
    }

    private void finishTables(Consumer<TableName> afterStep) {
        List<Rest> rests = tables.stream()
                .map(table -> new Rest(
                        table.rows(),
                        indexes(table).stream()
                                .filter(not(index -> comesFirst(table, index)))
                                .toList(),
                        addForeignKeysNotValid(table, afterStep)))
                .sorted(Comparator.comparingLong(Rest::weight).reversed())
                .toList();
        Queue<ShadowForeignKey> violated = new ConcurrentLinkedQueue<>();
        inParallel(rests, (rest, sql) -> {
            for (ShadowIndex index : rest.indexes()) {
                index.build(sql, getsOneCore(index));
                afterStep.accept(index.table());
            }
            for (ShadowForeignKey key : rest.foreignKeys()) {
                if (!key.validate(sql)) {
                    violated.add(key);
                }
                afterStep.accept(key.child().shadowName());
            }
        });
        // Only now, since a drop locks the parent too, and could deadlock with its validation.
        violated.forEach(key -> key.drop(connections.get(0)));
    }

    /** Returns those that were added, and so are left to validate. */
    private List<ShadowForeignKey> addForeignKeysNotValid(ShadowTable child, Consumer<TableName> afterStep) {
        List<ShadowForeignKey> added = new ArrayList<>();
        for (ShadowForeignKey key : foreignKeys(child)) {
            if (key.addNotValid(connections.get(0))) {
                added.add(key);
            } else {
                afterStep.accept(child.shadowName());
            }
        }
        return added;
    }

    /** Leaves out those that the source has not validated itself. */
    private List<ShadowForeignKey> foreignKeys(ShadowTable child) {
        if (!loaded.containsKey(child.table().name())) {
            return List.of();
        }
        return child.table().foreignKeys().stream()
                .filter(key -> loaded.containsKey(key.references()) && key.enforced() && !ConstraintDdl.notValid(key))
                .map(key -> new ShadowForeignKey(child, key, requireNonNull(loaded.get(key.references()))))
                .toList();
    }

    private boolean comesFirst(ShadowTable table, ShadowIndex index) {
        return index.constraint().unique() || exceedsOneConnectionsShare(indexEntries(table));
    }

    /** Otherwise the server's parallel workers help. */
    private boolean getsOneCore(ShadowIndex index) {
        return connections.size() > 1 && index.sharesTable() && !exceedsOneConnectionsShare(index.rows());
    }

    private boolean exceedsOneConnectionsShare(long entries) {
        return entries > indexEntries / connections.size();
    }

    private static long indexEntries(ShadowTable table) {
        return table.rows() * indexes(table).size();
    }

    private static List<ShadowIndex> indexes(ShadowTable shadow) {
        return shadow.table().constraints().stream()
                .filter(constraint -> constraint.unique() || constraint.index())
                .map(constraint -> new ShadowIndex(shadow.shadowName(), constraint, shadow.rows()))
                .toList();
    }

    private <T> void inParallel(List<T> items, BiConsumer<T, Sql> work) {
        Queue<Sql> idle = new ConcurrentLinkedQueue<>(connections);
        Parallel.forEach(items, connections.size(), item -> {
            Sql sql = idle.remove();
            work.accept(item, sql);
            idle.add(sql);
        });
    }
}
