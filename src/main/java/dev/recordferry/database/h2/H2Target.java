package dev.recordferry.database.h2;

import dev.recordferry.database.Target;
import dev.recordferry.database.h2.apply.H2Scripts;
import dev.recordferry.database.h2.apply.H2Writer;
import dev.recordferry.database.h2.catalog.H2Sequences;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.catalog.WorkTables;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.ddl.H2Schema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.script.ScriptRunner;
import dev.recordferry.database.write.LockWaitReporter;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * An H2 database that one importer has locked. DDL commits in H2, so it uses three connections: one for the rows'
 * transaction, one for the lock, and one to create RecordFerry's own tables.
 */
record H2Target(
        Sql sql,
        Sql ddl,
        ImporterLock lock,
        LockWaitReporter lockWaits,
        WorkTables workTables,
        H2Ledger ledger,
        SqlRunTable runTable,
        H2Schema schema,
        H2Writer writer,
        H2Sequences sequences,
        Runnable afterClosing)
        implements Target {

    static Target open(Connections connections, String importer, Report report, Runnable afterClosing) {
        Deque<Runnable> undo = new ArrayDeque<>();
        undo.push(afterClosing);
        try {
            ImporterLock lock = ImporterLock.take(connections, importer, report);
            undo.push(lock::close);
            Sql ddl = connections.openTarget();
            undo.push(ddl::close);
            Sql sql = connections.openTarget();
            undo.push(sql::close);
            long session = sql.number("SELECT SESSION_ID()");
            LockWaitReporter lockWaits = new LockWaitReporter(connections.name(), () -> lock.blockers(session), report);
            undo.push(lockWaits::close);
            sql.run("SET AUTOCOMMIT FALSE");
            TableCatalog catalog = new TableCatalog(sql);
            WorkTables workTables = new WorkTables(ddl, importer);
            H2Ledger ledger = new H2Ledger(sql, ddl, importer);
            H2Writer writer = new H2Writer(sql, catalog, workTables);
            H2Schema schema = new H2Schema(sql, ddl, catalog, importer, writer::orphans);
            H2Sequences sequences = new H2Sequences(sql, catalog);
            SqlRunTable runTable = new SqlRunTable(sql, importer, new RunTableLocation(sql));
            return new H2Target(
                    sql, ddl, lock, lockWaits, workTables, ledger, runTable, schema, writer, sequences, afterClosing);
        } catch (RuntimeException e) {
            undo.forEach(Runnable::run);
            throw e;
        }
    }

    @Override
    public void recover() {
        workTables.dropLeftovers();
    }

    @Override
    public ScriptRunner scripts(Report report) {
        return new H2Scripts(sql);
    }

    @Override
    public void commit() {
        lock.requireHeld();
        ledger.beforeCommit();
        sequences.beforeCommit();
        sql.commit();
        writer.discard();
        workTables.dropAll();
        schema.afterCommit();
        // An H2 server writes commits to its file up to half a second late, and only an admin may force the write.
        String admin = "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN";
        if (InformationSchema.exists(sql, admin)) {
            ddl.run("CHECKPOINT SYNC");
        }
    }

    @Override
    public void rollback() {
        writer.discard();
        ledger.forget();
        sequences.discard();
        schema.discard();
        sql.rollback();
        workTables.dropAll();
    }

    @Override
    public void close() {
        lockWaits.close();
        try (lock;
                ddl;
                sql) {
            rollback();
        } catch (Sql.Failed broken) {
            // H2 rolls back for a broken connection, and the next import drops the work tables.
        } finally {
            afterClosing.run();
        }
    }
}
