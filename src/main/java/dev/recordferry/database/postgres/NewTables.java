package dev.recordferry.database.postgres;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Destination;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Parallel;
import dev.recordferry.model.Report;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * The tables that this transaction created. They are empty and have no constraints yet, so rows are copied straight in.
 *
 * <p>One connection is too slow for a large one, and others cannot see it. So it is loaded and indexed aside, under a
 * name of RecordFerry's own, and takes its real name within the transaction: readers see it whole or not at all.
 */
final class NewTables {
    private record Aside(Table table, TableName hidden, long rows) {}

    private record Lane(Sql sql, CopyChannel channel) {}

    private final Connections connections;
    private final Sql sql;
    private final String prefix;
    private final Set<TableName> created = ConcurrentHashMap.newKeySet();
    private final Map<TableName, Aside> aside = new ConcurrentHashMap<>();
    private final Map<TableName, LongAdder> copied = new ConcurrentHashMap<>();
    private final Map<TableName, String> displaced = new HashMap<>();
    private final Deque<Lane> idle = new ConcurrentLinkedDeque<>();
    private final Queue<Lane> lanes = new ConcurrentLinkedQueue<>();
    private Consumer<Table> finishColumns = table -> {};
    private int jobs = 1;
    private boolean anyAside;

    NewTables(Connections connections, Sql sql, String importer) {
        this.connections = connections;
        this.sql = sql;
        this.prefix = "recordferry_load_" + HexFormat.of().toHexDigits(importer.hashCode()) + "_";
    }

    void created(TableName table) {
        created.add(table);
    }

    /** Drops what a killed import left aside. Needs a connection in auto-commit mode. */
    void dropLeftovers(Sql on) {
        on.texts("SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND starts_with(relname, ?)", prefix)
                .forEach(table -> on.run("DROP TABLE " + table));
    }

    /**
     * A table that cannot be created outside the transaction is simply loaded within it.
     *
     * @param finish gives a table of bare columns its defaults and identities
     */
    void setAside(Sql outside, Map<Table, Long> tables, int connectionsAtOnce, Consumer<Table> finish) {
        jobs = connectionsAtOnce;
        finishColumns = finish;
        tables.forEach((table, rows) -> {
            TableName hidden = new TableName(table.name().schema(), prefix + aside.size());
            anyAside = true;
            if (outside.attemptAlone(TableDdl.create(hidden, table.columns(), ""))
                    .isEmpty()) {
                aside.put(table.name(), new Aside(table, hidden, rows));
            }
        });
    }

    /** Whether rows for it need no staging. */
    boolean takes(Destination destination) {
        return created.contains(destination.target().name())
                && destination.keep() == null
                && destination.missingParents().isEmpty()
                && destination.columns().keySet().stream().allMatch(destination::sameType)
                && !writable(destination).isEmpty();
    }

    boolean isAside(Destination destination) {
        return aside.containsKey(destination.target().name());
    }

    /** Through the transaction's channel, which the caller guards. */
    void copy(Destination destination, List<byte[]> lines, CopyChannel channel) {
        Aside hidden = aside.get(destination.target().name());
        Map<String, Column> columns = writable(destination);
        channel.send(
                Sql.quote(hidden == null ? destination.target().name() : hidden.hidden()) + " ("
                        + Sql.quote(columns.values().stream().map(Column::name).toList()) + ")",
                lines,
                CopyChannel.positions(destination.source(), columns.keySet()));
        copied.computeIfAbsent(destination.target().name(), first -> new LongAdder())
                .add(lines.size());
    }

    /** From any thread. */
    void copyAside(Destination destination, List<byte[]> lines) {
        withLane(lane -> copy(destination, lines, lane.channel()));
    }

    /** Indexes the tables that were loaded aside and gives them their names. Returns how many rows each new table got. */
    Map<TableName, Long> finish(Report report) {
        lanes.forEach(lane -> lane.channel().end());
        List<Aside> largestFirst = aside.values().stream()
                .sorted(Comparator.comparing(Aside::rows).reversed())
                .toList();
        try (Report.Progress progress = largestFirst.isEmpty()
                ? rows -> {}
                : report.progress(
                        "Indexing", largestFirst.stream().mapToLong(Aside::rows).sum())) {
            Parallel.forEach(largestFirst, jobs, table -> {
                withLane(lane -> index(lane.sql(), table));
                progress.advance(table.rows());
            });
        }
        closeConnections();
        for (Aside table : largestFirst) {
            sql.run("DROP TABLE " + Sql.quote(table.table().name()));
            sql.run("ALTER TABLE " + Sql.quote(table.hidden()) + " RENAME TO "
                    + Sql.quote(table.table().name().name()));
            finishColumns.accept(table.table());
        }
        Map<TableName, Long> counts = copied.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().sum()));
        forget();
        return counts;
    }

    /** One that fails here is tried again, and explained, with the other constraints. */
    private static void index(Sql lane, Aside table) {
        table.table().constraints().stream()
                .filter(constraint -> constraint.unique() || constraint.index())
                .forEach(constraint -> lane.attemptAlone(ConstraintDdl.add(table.hidden(), constraint, true)));
    }

    /** Notes the temporary table with rows whose partitions were replaced, for the writer to put back. */
    void displaced(TableName table, String rows) {
        displaced.put(table, rows);
    }

    /** All rows of a table for a FROM clause, those that wait to be put back too. */
    String allRows(Table table) {
        String rows = displaced.get(table.name());
        return rows == null
                ? Stage.own(table)
                : "(SELECT * FROM " + Stage.own(table) + " UNION ALL SELECT * FROM " + rows + ")";
    }

    Map<TableName, String> takeDisplaced() {
        Map<TableName, String> taken = Map.copyOf(displaced);
        displaced.clear();
        return taken;
    }

    void forget() {
        displaced.clear();
        created.clear();
        aside.clear();
        copied.clear();
    }

    boolean anyAside() {
        return anyAside;
    }

    /** After a rollback. */
    void discard() {
        closeConnections();
        dropLeftovers(sql);
        sql.commit();
    }

    void closeConnections() {
        lanes.forEach(lane -> lane.sql().close());
        lanes.clear();
        idle.clear();
    }

    private void withLane(Consumer<Lane> work) {
        Lane lane = idle.pollFirst();
        if (lane == null) {
            Sql opened = connections.open(connections::failed);
            lane = new Lane(opened, new CopyChannel(opened));
            lanes.add(lane);
            // The transaction that shows these tables commits later, and its flush covers theirs.
            opened.run("SET synchronous_commit = off");
        }
        work.accept(lane);
        idle.addFirst(lane);
    }

    private static Map<String, Column> writable(Destination destination) {
        Map<String, Column> columns = new LinkedHashMap<>(destination.columns());
        columns.values().removeIf(column -> column.generated() != null);
        return columns;
    }
}
