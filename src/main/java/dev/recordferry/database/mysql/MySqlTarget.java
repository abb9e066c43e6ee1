package dev.recordferry.database.mysql;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.jdbc.LockConflicts;
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.BulkLoader;
import dev.recordferry.database.mysql.apply.MySqlWriter;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.mysql.connection.NamedLocks;
import dev.recordferry.database.mysql.connection.Privileges;
import dev.recordferry.database.mysql.ddl.DdlJournalTable;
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
import dev.recordferry.database.write.LockWaitReporter;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;

/**
 * A MySQL or MariaDB database that one importer has locked, with a named lock that lasts as long as its connection.
 */
final class MySqlTarget implements Target {
    private final Connections connections;
    private final Sql sql;
    private final SqlLedger ledger;
    private final ShadowTableLoader shadowTables;
    private final PostCommitDdl postCommitDdl;
    private final ImportSession session;
    private final MySqlWriter writer;
    private final MySqlSchema schema;
    private final LockWaitReporter lockWaits;

    private MySqlTarget(Connections connections, Sql sql, String importer, Report report) {
        this.connections = connections;
        this.sql = sql;
        this.ledger = new SqlLedger(sql, importer, new LedgerTables(connections, sql));
        this.shadowTables = new ShadowTableLoader(sql, () -> connectForShadowTables(connections, importer), importer);
        this.postCommitDdl = new PostCommitDdl(connections, sql, importer);
        TargetTables tables = new TargetTables(sql, shadowTables);
        WriteSafetyCheck safetyCheck = new WriteSafetyCheck(connections, sql, tables, importer);
        this.session = new ImportSession(sql, tables, new TempTables(sql), safetyCheck, new MySqlViolations(sql));
        this.writer = new MySqlWriter(connections, session, shadowTables);
        DdlJournal journal = new DdlJournal(sql, importer, new DdlJournalTable(connections, sql));
        this.schema = new MySqlSchema(session, shadowTables, postCommitDdl, journal);
        long sessionId = sql.number("SELECT CONNECTION_ID()");
        this.lockWaits =
                new LockWaitReporter(connections.describe(), () -> NamedLocks.blockers(connections, sessionId), report);
    }

    static MySqlTarget open(Connections connections, String importer, Report report) {
        Sql sql = connect(connections, importer);
        return sql.closeOnFailure(() -> {
            String lock = "recordferry_" + Identifiers.digest(Identifiers.database(sql) + "/" + importer);
            NamedLocks.take(sql, lock, LockHolder.sameImporter(importer), connections.describe(), report);
            sql.perform(connection -> connection.setAutoCommit(false));
            return new MySqlTarget(connections, sql, importer, report);
        });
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
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public TargetSchema schema() {
        return schema;
    }

    @Override
    public RowWriter writer() {
        return writer;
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
        Privileges.require(connections, sql, needed);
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
        sql.rollback();
        postCommitDdl.discard();
        writer.discard();
    }

    /** Shadow tables are dropped while the lock is still held, or else by the next import that creates tables. */
    @Override
    public void close() {
        lockWaits.close();
        try {
            sql.rollback();
            if (!shadowTables.names().isEmpty()) {
                shadowTables.dropAll();
            }
        } catch (FerryException connectionLost) {
            // The server rolls back by itself.
        } finally {
            shadowTables.forget();
            sql.close();
        }
    }
}
