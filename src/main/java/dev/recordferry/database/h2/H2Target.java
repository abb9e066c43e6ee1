package dev.recordferry.database.h2;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.h2.apply.H2Writer;
import dev.recordferry.database.h2.apply.WorkTables;
import dev.recordferry.database.h2.catalog.H2Sequences;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.ddl.DdlJournalTable;
import dev.recordferry.database.h2.ddl.H2Schema;
import dev.recordferry.database.h2.ddl.PendingDdl;
import dev.recordferry.database.jdbc.DdlJournal;
import dev.recordferry.database.jdbc.LockWaitReporter;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A target over three connections, since DDL commits in H2: one holds the rows' transaction, one the lock, and one
 * makes RecordFerry's own tables aside.
 */
final class H2Target implements Target {
    private final Sql sql;
    private final Sql aside;
    private final ImporterLock lock;
    private final WorkTables scratch;
    private final H2Ledger ledger;
    private final H2Schema definitions;
    private final H2Writer writer;
    private final H2Sequences sequences;
    private final LockWaitReporter watch;
    private final Runnable afterClosing;

    static Target open(Connections connections, String importer, Report report, Runnable afterClosing) {
        Deque<Runnable> undo = new ArrayDeque<>();
        undo.push(afterClosing);
        try {
            ImporterLock lock = ImporterLock.take(connections, importer, report);
            undo.push(lock::close);
            Sql aside = connections.target();
            undo.push(aside::close);
            Sql sql = connections.target();
            undo.push(sql::close);
            long session = sql.number("SELECT SESSION_ID()");
            LockWaitReporter watch = new LockWaitReporter(connections.name(), () -> lock.blockers(session), report);
            undo.push(watch::close);
            return new H2Target(sql, aside, lock, watch, importer, afterClosing);
        } catch (RuntimeException e) {
            undo.forEach(Runnable::run);
            throw e;
        }
    }

    private H2Target(
            Sql sql, Sql aside, ImporterLock lock, LockWaitReporter watch, String importer, Runnable afterClosing) {
        sql.run("SET AUTOCOMMIT FALSE");
        TableCatalog catalog = new TableCatalog(sql);
        this.sql = sql;
        this.aside = aside;
        this.lock = lock;
        this.watch = watch;
        this.afterClosing = afterClosing;
        this.scratch = new WorkTables(aside, importer);
        this.ledger = new H2Ledger(sql, aside, importer);
        this.definitions = new H2Schema(
                sql,
                catalog,
                new PendingDdl(aside, importer),
                new DdlJournal(sql, importer, new DdlJournalTable(aside)));
        this.writer = new H2Writer(sql, catalog, scratch);
        this.sequences = new H2Sequences(sql, catalog);
    }

    @Override
    public void recover() {
        scratch.dropLeftovers();
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public TargetSchema definitions() {
        return definitions;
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
        writer.forget();
        scratch.dropAll();
        definitions.afterCommit();
        // An H2 server writes commits to its file up to half a second late, and only an admin may hurry it.
        if (InformationSchema.exists(
                sql, "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN")) {
            aside.run("CHECKPOINT SYNC");
        }
    }

    @Override
    public void rollback() {
        writer.forget();
        ledger.forget();
        sequences.forget();
        definitions.forget();
        sql.rollback();
        scratch.dropAll();
    }

    @Override
    public void close() {
        watch.close();
        try (lock;
                aside;
                sql) {
            rollback();
        } catch (Sql.Failed broken) {
            // H2 rolls back for a broken connection, and the next import drops the scratch tables.
        } finally {
            afterClosing.run();
        }
    }
}
