package dev.recordferry.database.h2;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.h2.apply.H2Writer;
import dev.recordferry.database.h2.catalog.H2Sequences;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.catalog.WorkTables;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.ddl.DdlJournalTable;
import dev.recordferry.database.h2.ddl.H2Schema;
import dev.recordferry.database.h2.ddl.PendingDdl;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.database.write.LockWaitReporter;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * An H2 database that one importer has locked. DDL commits in H2, so it uses three connections: one for the rows'
 * transaction, one for the lock, and one to create RecordFerry's own tables.
 */
final class H2Target implements Target {
    private final Sql sql;
    private final Sql ddl;
    private final ImporterLock lock;
    private final WorkTables workTables;
    private final H2Ledger ledger;
    private final H2Schema schema;
    private final H2Writer writer;
    private final H2Sequences sequences;
    private final LockWaitReporter lockWaits;
    private final Runnable afterClosing;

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
            return new H2Target(sql, ddl, lock, lockWaits, importer, afterClosing);
        } catch (RuntimeException e) {
            undo.forEach(Runnable::run);
            throw e;
        }
    }

    private H2Target(
            Sql sql, Sql ddl, ImporterLock lock, LockWaitReporter lockWaits, String importer, Runnable afterClosing) {
        sql.run("SET AUTOCOMMIT FALSE");
        TableCatalog catalog = new TableCatalog(sql);
        this.sql = sql;
        this.ddl = ddl;
        this.lock = lock;
        this.lockWaits = lockWaits;
        this.afterClosing = afterClosing;
        this.workTables = new WorkTables(ddl, importer);
        this.ledger = new H2Ledger(sql, ddl, importer);
        this.schema = new H2Schema(
                sql, catalog, new PendingDdl(ddl, importer), new DdlJournal(sql, importer, new DdlJournalTable(ddl)));
        this.writer = new H2Writer(sql, catalog, workTables);
        this.sequences = new H2Sequences(sql, catalog);
    }

    @Override
    public void recover() {
        workTables.dropLeftovers();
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
        return sequences;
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
        if (InformationSchema.exists(
                sql, "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN")) {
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
