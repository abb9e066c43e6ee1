package dev.recordferry.database.mysql;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.jdbc.LockConflicts;
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.BulkLoader;
import dev.recordferry.database.mysql.apply.MySqlScripts;
import dev.recordferry.database.mysql.apply.MySqlWriter;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.mysql.connection.NamedLocks;
import dev.recordferry.database.mysql.connection.Privileges;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.LedgerTables;
import dev.recordferry.database.mysql.ddl.MySqlSchema;
import dev.recordferry.database.mysql.ddl.MySqlSequences;
import dev.recordferry.database.mysql.ddl.PostCommitDdl;
import dev.recordferry.database.mysql.ddl.ShadowTableLoader;
import dev.recordferry.database.mysql.ddl.TargetTables;
import dev.recordferry.database.mysql.ddl.TempTables;
import dev.recordferry.database.mysql.ddl.WriteSafetyCheck;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.database.script.ScriptRunner;
import dev.recordferry.database.write.LockWaitReporter;
import dev.recordferry.database.write.SpareConnection;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;

/** A MySQL or MariaDB database on which one importer holds a named lock, for as long as its connection lasts. */
record MySqlTarget(
        Connections connections,
        ImportSession session,
        ShadowTableLoader shadowTables,
        PostCommitDdl postCommitDdl,
        Ledger ledger,
        Ledger.RunTable runTable,
        MySqlSchema schema,
        MySqlWriter writer,
        LockWaitReporter lockWaits)
        implements Target {
    static MySqlTarget open(Connections connections, SpareConnection spare, String importer, Report report) {
        Sql sql = connect(connections, importer);
        return sql.closeOnFailure(() -> {
            String lock = "recordferry_" + Identifiers.digest(Identifiers.database(sql) + "/" + importer);
            NamedLocks.take(sql, lock, LockHolder.sameImporter(importer), connections.describe(), report);
            sql.perform(connection -> connection.setAutoCommit(false));
            return of(connections, spare, sql, importer, report);
        });
    }

    private static MySqlTarget of(
            Connections connections, SpareConnection spare, Sql sql, String importer, Report report) {
        var ledger = new SqlLedger(sql, importer, new LedgerTables(connections, sql));
        var shadows = new ShadowTableLoader(sql, () -> connectForShadowTables(connections, importer), importer);
        var postCommit = new PostCommitDdl(connections, sql, importer, report);
        var tables = new TargetTables(sql, shadows);
        var safetyCheck = new WriteSafetyCheck(connections, sql, tables, importer);
        var session = new ImportSession(sql, tables, new TempTables(sql), safetyCheck, new MySqlViolations(sql));
        var writer = new MySqlWriter(connections, session, shadows);
        var journal = new DdlJournal(sql, importer, new LedgerTables.Journal(connections, sql));
        var schema = new MySqlSchema(session, shadows, postCommit, journal);
        long id = sql.number("SELECT CONNECTION_ID()");
        var waits = new LockWaitReporter(
                connections.describe(), () -> spare.use(() -> NamedLocks.blockers(connections, id)), report);
        var runTable = new SqlRunTable(sql, importer, new RunTableLocation(connections, sql));
        return new MySqlTarget(connections, session, shadows, postCommit, ledger, runTable, schema, writer, waits);
    }

    /**
     * READ UNCOMMITTED is safe, since nobody else writes shadow tables. With no row versions to check, the server can
     * scan a new index without reading its rows.
     */
    private static Sql connectForShadowTables(Connections connections, String importer) {
        Sql sql = connect(connections, importer);
        sql.tryInAutoCommit("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
        return sql;
    }

    private static Sql connect(Connections connections, String importer) {
        Sql sql = connections.open(LockConflicts.alwaysThrown(connections::failed), BulkLoader.DRIVER_OPTIONS);
        return sql.closeOnFailure(() -> {
            sql.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            // By default GROUP BY treats strings as equal if their first 1,024 bytes are.
            sql.run("""
                    SET @recordferry_import = ?, foreign_key_checks = 0, unique_checks = 1, sql_notes = 1,
                      lock_wait_timeout = 120, innodb_lock_wait_timeout = 120,
                      max_sort_length = 16384, sort_buffer_size = 8388608""", importer);
            // Not every server lets a session set these.
            sql.tryInAutoCommit("SET max_error_count = 65535");
            sql.tryInAutoCommit("SET explicit_defaults_for_timestamp = 1");
            return sql;
        });
    }

    @Override
    public void configure(boolean fireTriggers, boolean dryRun) {
        session.safetyCheck().configure(fireTriggers, dryRun);
    }

    @Override
    public boolean needsRecovery() {
        return postCommitDdl.hasPending();
    }

    @Override
    public void recover() {
        if (postCommitDdl.hasPending()) {
            postCommitDdl.run();
            session.tables().invalidate();
        }
    }

    @Override
    public Sequences sequences() {
        return new MySqlSequences(session, postCommitDdl);
    }

    @Override
    public void requirePrivileges(List<TableName> tables, boolean creating) {
        List<String> needed = new ArrayList<>(List.of(
                "SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "CREATE TEMPORARY TABLES", "TRIGGER"));
        if (creating) {
            needed.addAll(List.of("DROP", "INDEX", "REFERENCES"));
        }
        Privileges.require(connections, session.sql(), needed);
    }

    @Override
    public ScriptRunner scripts(Report report) {
        return new MySqlScripts(session, schema);
    }

    @Override
    public void commit() {
        shadowTables.forget();
        if (postCommitDdl.commit()) {
            session.tables().invalidate();
        }
    }

    @Override
    public void rollback() {
        session.sql().rollback();
        postCommitDdl.discard();
        writer.discard();
    }

    /** Shadow tables are dropped while the lock is still held, or else by the next import that creates tables. */
    @Override
    public void close() {
        lockWaits.close();
        try {
            session.sql().rollback();
            if (!shadowTables.names().isEmpty()) {
                shadowTables.dropAll();
            }
        } catch (FerryException connectionLost) {
            // The server rolls back by itself.
        } finally {
            shadowTables.forget();
            session.sql().close();
        }
    }
}
