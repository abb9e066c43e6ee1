package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Loads large new tables on several connections. Those cannot see the import's transaction, so each table is loaded and
 * indexed under a name of RecordFerry's own, and takes its real name within that transaction: readers see it whole or not at all.
 *
 * <p>Each is loaded by the transaction that creates it, which allows COPY FREEZE. Its foreign keys can then be checked
 * from the indexes alone, in half the time, and the server need not write it all again at the first vacuum.
 */
public final class ShadowTableLoader {
    /** In full pages, each of the first syncs' updates would need a new page and new entries in every index. */
    private static final int FILL = 96;

    private record Aside(Table table, TableName hidden, long weight, Lane lane) {}

    private static final class Lane {
        final Sql sql;
        final CopyWriter channel;
        long weight;

        Lane(Sql sql) {
            this.sql = sql;
            this.channel = new CopyWriter(sql, " (FREEZE)");
        }
    }

    private final Connections connections;
    private final Sql sql;
    private final String prefix;

    /** The first release's, which other importers may share. {@link dev.recordferry.database.postgres.connection.AdvisoryLock} keeps all its users out. */
    private final String legacyPrefix;

    private final Map<TableName, Aside> tables = new LinkedHashMap<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final Set<TableName> shown = new HashSet<>();
    private Consumer<Table> finishColumns = table -> {};
    private int jobs = 1;
    private boolean begun;

    public ShadowTableLoader(Connections connections, Sql sql, String importer) {
        this.connections = connections;
        this.sql = sql;
        this.prefix = "recordferry_load_" + Digest.of(importer).substring(24) + "_";
        this.legacyPrefix = "recordferry_load_" + HexFormat.of().toHexDigits(importer.hashCode()) + "_";
    }

    /** Drops what a killed import left. */
    public void dropLeftovers(Sql on) {
        on.texts(
                        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND (starts_with(relname, ?) OR starts_with(relname, ?))",
                        prefix,
                        legacyPrefix)
                .forEach(table -> on.run("DROP TABLE " + table));
    }

    /**
     * Shares the tables out among the connections. One that cannot be created outside the transaction is left to it.
     *
     * @param rows how many each will get
     * @param finish gives a table of bare columns its defaults and identities
     */
    void begin(Sql outside, Map<Table, Long> rows, int connectionsAtOnce, Consumer<Table> finish) {
        jobs = connectionsAtOnce;
        finishColumns = finish;
        ToLongFunction<Table> weight =
                table -> requireNonNull(rows.get(table)) * table.columns().size();
        for (Table table : rows.keySet().stream()
                .sorted(Comparator.comparingLong(weight).reversed())
                .toList()) {
            TableName hidden = new TableName(table.name().schema(), prefix + tables.size());
            String create = TableDdl.create(hidden, table.columns(), " WITH (fillfactor = " + FILL + ")");
            // Tried apart, since FREEZE refuses a table that a savepoint has created.
            if (outside.tryInAutoCommit(create + "; DROP TABLE " + Sql.quote(hidden))
                    .isEmpty()) {
                begun = true;
                Lane lane = lanes.size() < jobs
                        ? newLane()
                        : Collections.min(lanes, Comparator.comparingLong(other -> other.weight));
                lane.sql.run(create);
                lane.weight += weight.applyAsLong(table);
                tables.put(table.name(), new Aside(table, hidden, weight.applyAsLong(table), lane));
            }
        }
    }

    boolean has(TableName table) {
        return tables.containsKey(table);
    }

    /** Whether this import has loaded it so. */
    boolean isFrozen(TableName table) {
        return shown.contains(table);
    }

    /** From any thread. */
    void copy(TableName table, String columns, List<byte[]> lines, int @Nullable [] positions) {
        Aside aside = requireNonNull(tables.get(table));
        synchronized (aside.lane()) {
            aside.lane().channel.send(Sql.quote(aside.hidden()) + columns, lines, positions);
        }
    }

    /** Indexes the tables, and puts each in the place of its empty namesake. */
    void finish(Report report) {
        if (tables.isEmpty()) {
            return;
        }
        for (Lane lane : lanes) {
            lane.channel.end();
            lane.sql.run("COMMIT");
        }
        while (lanes.size() < jobs) {
            newLane().sql.run("COMMIT");
        }
        index(report);
        close();
        for (Aside aside : tables.values()) {
            sql.run("DROP TABLE " + Sql.quote(aside.table().name()));
            sql.run("ALTER TABLE " + Sql.quote(aside.hidden()) + " RENAME TO "
                    + Sql.quote(aside.table().name().name()));
            sql.run("ALTER TABLE " + Sql.quote(aside.table().name()) + " RESET (fillfactor)");
            finishColumns.accept(aside.table());
            shown.add(aside.table().name());
        }
        tables.clear();
    }

    /** The largest table first. An index that fails here is tried again, and explained, with the other constraints. */
    private void index(Report report) {
        Queue<Lane> idle = new ConcurrentLinkedQueue<>(lanes);
        try (Report.Progress progress = report.progress(
                "Indexing",
                tables.values().stream()
                        .mapToLong(aside ->
                                aside.weight() / aside.table().columns().size())
                        .sum())) {
            Parallel.forEach(List.copyOf(tables.values()), jobs, aside -> {
                Lane lane = idle.remove();
                aside.table().constraints().stream()
                        .filter(constraint -> constraint.unique() || constraint.index())
                        .forEach(constraint ->
                                lane.sql.tryInAutoCommit(ConstraintDdl.add(aside.hidden(), constraint, true)));
                idle.add(lane);
                progress.advance(aside.weight() / aside.table().columns().size());
            });
        }
    }

    /** Whether there may be tables to drop if the import does not commit. */
    public boolean begun() {
        return begun;
    }

    /** Rolls back what the connections have not committed. */
    public void close() {
        lanes.forEach(lane -> lane.sql.close());
        lanes.clear();
    }

    /** The transaction that shows these tables commits later, and its flush covers theirs. */
    private Lane newLane() {
        Lane lane = new Lane(connections.open(connections::failed));
        lanes.add(lane);
        lane.sql.run("SET synchronous_commit = off");
        lane.sql.run("BEGIN ISOLATION LEVEL READ COMMITTED");
        return lane;
    }
}
