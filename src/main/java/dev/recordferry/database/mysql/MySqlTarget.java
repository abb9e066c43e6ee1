package dev.recordferry.database.mysql;

import dev.recordferry.database.Attempts;
import dev.recordferry.database.Definitions;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.LockConflicts;
import dev.recordferry.database.LockHolder;
import dev.recordferry.database.LockWatch;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Sql;
import dev.recordferry.database.SqlLedger;
import dev.recordferry.database.Target;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Report;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;

/** A MySQL or MariaDB database that one importer holds, by a named lock that lasts as long as its connection. */
final class MySqlTarget implements Target {
    private final Connections connections;
    private final Sql sql;
    private final SqlLedger ledger;
    private final HiddenTables hidden;
    private final Unfinished unfinished;
    private final Workbench bench;
    private final MySqlWriter writer;
    private final MySqlDefinitions definitions;
    private final LockWatch watch;

    private MySqlTarget(Connections connections, Sql sql, String importer, Report report) {
        this.connections = connections;
        this.sql = sql;
        this.ledger = new SqlLedger(sql, importer, new LedgerTables(connections, sql));
        this.hidden = new HiddenTables(sql, () -> connectAside(connections, importer), importer);
        this.unfinished = new Unfinished(connections, sql, importer);
        TargetTables tables = new TargetTables(sql, hidden);
        this.bench = new Workbench(
                sql, tables, new TempTables(sql), new Guards(connections, sql, tables, importer), new Blockers(sql));
        this.writer = new MySqlWriter(connections, bench, hidden);
        this.definitions = new MySqlDefinitions(
                bench, hidden, unfinished, new Attempts(sql, importer, new AttemptStore(connections, sql)));
        long session = sql.number("SELECT CONNECTION_ID()");
        this.watch = new LockWatch(connections.describe(), () -> Locks.blockers(connections, session), report);
    }

    static MySqlTarget open(Connections connections, String importer, Report report) {
        Sql sql = connect(connections, importer);
        try {
            String lock = "recordferry_" + digest(sql.texts("SELECT DATABASE()").get(0) + "/" + importer);
            Locks.take(sql, lock, LockHolder.sameImporter(importer), connections.describe(), report);
            sql.with(connection -> {
                connection.setAutoCommit(false);
                return connection;
            });
            return new MySqlTarget(connections, sql, importer, report);
        } catch (FerryException e) {
            sql.close();
            throw e;
        }
    }

    static Ledger.Standing standing(Connections connections, String importer) {
        try (Sql sql = connections.open(connections::failed)) {
            return new SqlLedger(sql, importer, new LedgerTables(connections, sql)).read();
        }
    }

    /** Stands for any text in a name: 32 hexadecimal digits. */
    static String digest(String text) {
        return Digest.of(text).replace("-", "");
    }

    /** It reads only tables that nobody else writes. With no versions to look for, a fresh index can be read without its rows. */
    private static Sql connectAside(Connections connections, String importer) {
        Sql sql = connect(connections, importer);
        sql.attemptAlone("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
        return sql;
    }

    private static Sql connect(Connections connections, String importer) {
        Sql sql = connections.open(LockConflicts.alwaysThrown(connections::failed), Loader.DRIVER_OPTIONS);
        try {
            sql.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            // By default GROUP BY takes texts for equal whose first 1,024 bytes are.
            sql.run("""
                    SET @recordferry_import = ?, foreign_key_checks = 0, unique_checks = 1, sql_notes = 1,
                      lock_wait_timeout = 120, innodb_lock_wait_timeout = 120,
                      max_sort_length = 16384, sort_buffer_size = 8388608""", importer);
            // Not every server lets a session set these.
            sql.attemptAlone("SET max_error_count = 65535");
            sql.attemptAlone("SET explicit_defaults_for_timestamp = 1");
            return sql;
        } catch (FerryException e) {
            sql.close();
            throw e;
        }
    }

    @Override
    public void configure(boolean fireTriggers, boolean dryRun) {
        bench.guards().configure(fireTriggers, dryRun);
    }

    @Override
    public boolean awaitsRecovery() {
        return unfinished.anyLeft();
    }

    @Override
    public void recover() {
        if (unfinished.anyLeft()) {
            unfinished.run();
            bench.tables().forget();
        }
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Definitions definitions() {
        return definitions;
    }

    @Override
    public Writer writer() {
        return writer;
    }

    @Override
    public Sequences sequences() {
        return new MySqlSequences(bench, unfinished);
    }

    @Override
    public void requirePrivileges(List<TableName> tables, boolean creating) {
        List<String> needed = new ArrayList<>(List.of(
                "SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "CREATE TEMPORARY TABLES", "TRIGGER"));
        if (creating) {
            needed.addAll(List.of("DROP", "INDEX", "REFERENCES"));
        }
        Privileges.require(connections, sql, needed);
    }

    @Override
    public void commit() {
        hidden.forget();
        if (unfinished.commit()) {
            bench.tables().forget();
        }
    }

    @Override
    public void rollback() {
        sql.rollback();
        unfinished.forget();
        writer.forget();
    }

    /** Hidden tables are dropped while the lock is still held, or else by the next import that creates tables. */
    @Override
    public void close() {
        watch.close();
        try {
            sql.rollback();
            if (!hidden.names().isEmpty()) {
                hidden.dropAll();
            }
        } catch (FerryException connectionLost) {
            // The server rolls back by itself.
        } finally {
            hidden.forget();
            sql.close();
        }
    }
}
