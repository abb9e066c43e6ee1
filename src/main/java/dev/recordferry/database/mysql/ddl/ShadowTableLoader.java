package dev.recordferry.database.mysql.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Parallel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Creates and fills new tables under temporary names; one RENAME after the commit publishes them all. The large ones
 * are bulk loaded, on several connections and outside the transaction, and get their secondary indexes last.
 */
public final class ShadowTableLoader {
    static final String PREFIX = "recordferry_load_";

    /** A commit waits for the disk. This much stays far below a cluster's limit on a transaction's size. */
    private static final long BYTES_PER_COMMIT = 8 * 1024 * 1024;

    /** A connection whose open transaction has this many bytes of one table's rows. */
    private record Loading(TableName table, Sql sql, long bytes) {}

    private record Bulk(Table table, List<Constraint> deferred, long expected, LongAdder loaded) {}

    private final Sql sql;
    private final Supplier<Sql> connect;
    private final String prefix;
    private final Map<TableName, String> shadows = new TreeMap<>();
    private final Map<TableName, Bulk> bulk = new HashMap<>();
    private final Queue<Sql> idle = new ConcurrentLinkedQueue<>();
    private final List<Loading> loading = new ArrayList<>();
    private int jobs = 1;

    /** {@code connect} opens another connection, in auto-commit mode. */
    public ShadowTableLoader(Sql sql, Supplier<Sql> connect, String importer) {
        this.sql = sql;
        this.connect = connect;
        this.prefix = PREFIX + Identifiers.digest(importer).substring(0, 12) + "_";
    }

    /** Creates the shadow tables. Those in {@code rows}, which has their expected sizes, will be bulk loaded. */
    void create(List<Table> tables, TableAttributeDdl attributes, Map<TableName, Long> rows, int connections) {
        jobs = connections;
        for (Table table : tables) {
            String name = prefix + shadows.size();
            shadows.put(table.name(), name);
            List<Constraint> deferred = List.of();
            if (rows.containsKey(table.name())) {
                deferred = table.constraints().stream()
                        .filter(constraint -> canDefer(table, constraint))
                        .toList();
                bulk.put(table.name(), new Bulk(table, deferred, rows.get(table.name()), new LongAdder()));
            }
            TableDdl.create(sql, table, attributes.wanted(table.name()), name, deferred);
        }
    }

    public Set<TableName> names() {
        return shadows.keySet();
    }

    public String storedAs(TableName table) {
        return shadows.getOrDefault(table, table.name());
    }

    /** Whether it is bulk loaded, so that other connections see its rows. */
    public boolean isBulkLoaded(TableName table) {
        return bulk.containsKey(table);
    }

    /** May be called from any thread. The rows are committed by {@link #finishLoading} at the latest. */
    public void load(TableName table, long bytes, ToLongFunction<Sql> loader) {
        Loading open = take(table);
        boolean begins = open.bytes() == 0 || open.bytes() + bytes > BYTES_PER_COMMIT;
        try {
            if (begins) {
                // This commits the connection's last transaction.
                open.sql().about(table).run("START TRANSACTION");
            }
            requireNonNull(bulk.get(table)).loaded().add(loader.applyAsLong(open.sql()));
        } finally {
            synchronized (loading) {
                loading.add(new Loading(table, open.sql(), begins ? bytes : open.bytes() + bytes));
            }
        }
    }

    /** A table keeps its connection, since on another a duplicate key would wait for this one's uncommitted row. */
    private Loading take(TableName table) {
        synchronized (loading) {
            Optional<Loading> own =
                    loading.stream().filter(open -> open.table().equals(table)).findFirst();
            if (own.isPresent()) {
                loading.remove(own.get());
                return own.get();
            }
            if (!loading.isEmpty()) {
                return new Loading(table, loading.remove(0).sql(), 0);
            }
        }
        return new Loading(table, requireNonNullElseGet(idle.poll(), connect), 0);
    }

    /** Commits, or leaves the open transactions to be rolled back with their connections. */
    private void endLoading(boolean commit) {
        synchronized (loading) {
            while (!loading.isEmpty()) {
                Loading open = loading.remove(0);
                idle.add(open.sql());
                if (commit) {
                    open.sql().about(open.table()).run("COMMIT");
                }
            }
        }
    }

    /** Does some work for each item, on several connections. */
    <T> void forEach(List<T> items, BiConsumer<T, Sql> work) {
        Parallel.forEach(items, jobs, item -> withConnection(other -> work.accept(item, other)));
    }

    /** Builds the deferred indexes, and counts the loaded rows. */
    public void finishLoading(MySqlViolations violations, WriteCounts totals) {
        endLoading(true);
        List<Bulk> largestFirst = bulk.values().stream()
                .sorted(Comparator.comparing(Bulk::expected).reversed())
                .toList();
        forEach(largestFirst, (each, other) -> buildIndexes(each, other, violations));
        largestFirst.forEach(
                each -> totals.inserted(each.table().name(), each.loaded().sum()));
    }

    private void buildIndexes(Bulk loaded, Sql other, MySqlViolations violations) {
        Table table = loaded.table();
        TargetTable target = new TargetTable(table, storedAs(table.name()));
        for (String statement : ConstraintDdl.add(target.stored(), loaded.deferred())) {
            other.about(table.name()).tryInAutoCommit(statement).ifPresent(failed -> {
                MySqlViolations.requireDataError(failed);
                for (Constraint index : loaded.deferred()) {
                    ConstraintDdl.findViolations(violations, target, index, table.keyColumns());
                }
                if (!violations.any(table.name())) {
                    violations.addOrThrow(table.name(), failed);
                }
            });
        }
    }

    Optional<String> renameStatement() {
        StringJoiner rename = new StringJoiner(", ", "RENAME TABLE ", "");
        shadows.forEach((table, shadow) -> rename.add(Sql.quote(shadow) + " TO " + Sql.quote(table.name())));
        return shadows.isEmpty() ? Optional.empty() : Optional.of(rename.toString());
    }

    /** Keeps the tables, but stops tracking them. */
    public void forget() {
        shadows.clear();
        bulk.clear();
        endLoading(false);
        for (Sql other = idle.poll(); other != null; other = idle.poll()) {
            other.close();
        }
    }

    /** Drops this importer's shadow tables, those of earlier imports too. It commits. */
    public void dropAll() {
        forget();
        new TableCatalog(sql)
                .names().stream()
                        .filter(table -> table.name().startsWith(prefix))
                        .forEach(table -> sql.run("DROP TABLE " + Sql.quote(table.name())));
    }

    private void withConnection(Consumer<Sql> work) {
        Sql other = requireNonNullElseGet(idle.poll(), connect);
        try {
            work.accept(other);
        } finally {
            idle.add(other);
        }
    }

    /** InnoDB stores the rows in the order of the key, and needs an index on an AUTO_INCREMENT column. */
    private static boolean canDefer(Table table, Constraint constraint) {
        boolean needed = constraint.kind() == Constraint.Kind.PRIMARY_KEY
                || (constraint.unique() && constraint.columns().equals(table.key()))
                || constraint.columns().stream()
                        .limit(1)
                        .anyMatch(
                                name -> table.column(name).map(Column::identity).isPresent());
        return (constraint.unique() || constraint.index()) && !needed;
    }
}
