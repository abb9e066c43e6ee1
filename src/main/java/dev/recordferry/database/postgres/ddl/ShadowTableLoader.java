package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Loads large new tables on several connections. Those cannot see the import's transaction, so each table is loaded and
 * indexed as a shadow table, which that transaction renames: readers see all of it or nothing.
 *
 * <p>Each is loaded by the transaction that creates it, which allows COPY FREEZE. Its foreign keys can then be checked
 * from the indexes alone, in half the time, and the server need not write it all again at the first vacuum.
 */
public final class ShadowTableLoader {
    /** With full pages, each update of the first syncs would need a new page and new entries in every index. */
    private static final int FILL_FACTOR = 90;

    /** PostgreSQL 18 names NOT NULL constraints after their table, so the shadow's take the names of the empty table's. */
    private static final String NOT_NULL_RENAMES = """
            SELECT format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', shadow.conrelid::regclass, shadow.conname, empty.conname)
            FROM pg_constraint shadow JOIN pg_constraint empty USING (contype, conkey)
            WHERE contype = 'n' AND shadow.conrelid = ?::regclass AND empty.conrelid = ?::regclass AND shadow.conname <> empty.conname""";

    private static final class Worker {
        final Sql sql;
        final CopyWriter writer;
        long weight;

        Worker(Sql sql) {
            this.sql = sql;
            this.writer = new CopyWriter(sql, true);
        }
    }

    /** A shadow table, and the connection that created it and so must load it. */
    private record Load(ShadowTable shadow, Worker worker) {}

    private final Connections connections;
    private final Sql sql;
    private final String prefix;

    /** The first release's prefix, which other importers may share. {@code AdvisoryLock} excludes them all. */
    private final String legacyPrefix;

    private final Map<TableName, Load> loads = new LinkedHashMap<>();
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final Set<TableName> frozen = new HashSet<>();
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
        String query =
                "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND (starts_with(relname, ?) OR starts_with(relname, ?))";
        // In one statement, since they may refer to each other.
        List<String> left = on.texts(query, prefix, legacyPrefix);
        if (!left.isEmpty()) {
            on.about("the tables " + Wording.list(left)).run("DROP TABLE " + String.join(", ", left));
        }
    }

    /**
     * Distributes the tables among the connections. One that cannot be created outside the import's transaction is
     * loaded inside it.
     *
     * @param rows how many each will get
     * @param finish adds a table's defaults and identities
     */
    void begin(Sql outside, Map<Table, Long> rows, int maxConnections, Consumer<Table> finish) {
        jobs = maxConnections;
        finishColumns = finish;
        ToLongFunction<Table> weight =
                table -> requireNonNull(rows.get(table)) * table.columns().size();
        List<Table> largestFirst = new ArrayList<>(rows.keySet());
        largestFirst.sort(Comparator.comparingLong(weight).reversed());
        for (Table table : largestFirst) {
            TableName shadowName = new TableName(table.name().schema(), prefix + loads.size());
            String create =
                    TableDdl.create(shadowName, table.columns(), true) + " WITH (fillfactor = " + FILL_FACTOR + ")";
            // Tried separately, since FREEZE rejects a table that was created under a savepoint.
            if (outside.tryInAutoCommit(create + "; DROP TABLE " + Sql.quote(shadowName))
                    .isEmpty()) {
                begun = true;
                Worker worker = workers.size() < jobs
                        ? newWorker()
                        : Collections.min(workers, Comparator.comparingLong(other -> other.weight));
                worker.sql.about(table.name()).run(create);
                worker.weight += weight.applyAsLong(table);
                ShadowTable shadow = new ShadowTable(table, shadowName, requireNonNull(rows.get(table)));
                loads.put(table.name(), new Load(shadow, worker));
            }
        }
    }

    boolean has(TableName table) {
        return loads.containsKey(table);
    }

    /** Whether this import has loaded it with COPY FREEZE. */
    boolean isFrozen(TableName table) {
        return frozen.contains(table);
    }

    /** May be called from any thread. */
    void copy(TableMapping destination, List<byte[]> lines) {
        Load load = requireNonNull(loads.get(destination.target().name()));
        Worker worker = load.worker();
        synchronized (worker) {
            worker.writer.load(destination, load.shadow().shadowName(), lines);
        }
    }

    /**
     * Gives the shadow tables their indexes and foreign keys, and replaces each empty table with its shadow.
     *
     * @param loaded the tables that rows were copied into
     */
    void finish(Set<TableName> loaded, Report report) {
        if (loads.isEmpty()) {
            return;
        }
        for (Worker worker : workers) {
            worker.writer.end();
            worker.sql.run("COMMIT");
        }
        while (workers.size() < jobs) {
            newWorker().sql.run("COMMIT");
        }
        List<Sql> all = workers.stream().map(worker -> worker.sql).toList();
        List<ShadowTable> tables = loads.values().stream().map(Load::shadow).toList();
        new ShadowConstraints(tables, loaded, all).build(report);
        close();
        for (ShadowTable shadow : tables) {
            TableName name = shadow.table().name();
            Sql onTable = sql.about(name);
            onTable.texts(NOT_NULL_RENAMES, Sql.quote(shadow.shadowName()), Sql.quote(name))
                    .forEach(onTable::run);
            onTable.run("DROP TABLE " + Sql.quote(name));
            onTable.run("ALTER TABLE " + Sql.quote(shadow.shadowName()) + " RENAME TO " + Sql.quote(name.name()));
            onTable.run("ALTER TABLE " + Sql.quote(name) + " RESET (fillfactor)");
            finishColumns.accept(shadow.table());
            frozen.add(name);
        }
        loads.clear();
    }

    /** Whether there may be tables to drop if the import does not commit. */
    public boolean begun() {
        return begun;
    }

    /**
     * Makes the load fail, from any thread. The watchdog terminates the session of a connection that is aborted during a
     * statement. Cancelling the statement would not do: the next one would start.
     */
    public void abort() {
        workers.forEach(worker -> worker.sql.perform(open -> open.abort(Runnable::run)));
    }

    /** Rolls back what the connections have not committed. */
    public void close() {
        workers.forEach(worker -> worker.sql.close());
        workers.clear();
    }

    /** The transaction that renames these tables commits later, and its WAL flush covers theirs. */
    private Worker newWorker() {
        Worker worker = new Worker(connections.open());
        workers.add(worker);
        Connections.abortOnDisconnect(worker.sql);
        worker.sql.run("SET synchronous_commit = off");
        worker.sql.run("BEGIN ISOLATION LEVEL READ COMMITTED");
        return worker;
    }
}
