package dev.recordferry.database.h2;

import dev.recordferry.database.Attempts;
import dev.recordferry.database.Definitions;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.LockWatch;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Target;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Report;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A target over three connections, since DDL commits in H2: one holds the rows' transaction, one the lock, and one
 * makes RecordFerry's own tables aside.
 */
final class H2Target implements Target {
    private final Sql sql;
    private final Sql aside;
    private final H2Lock lock;
    private final H2Scratch scratch;
    private final H2Ledger ledger;
    private final H2Definitions definitions;
    private final H2Writer writer;
    private final H2Sequences sequences;
    private final LockWatch watch;
    private final Runnable afterClosing;

    static Target open(H2Connections connections, String importer, Report report, Runnable afterClosing) {
        Deque<Runnable> undo = new ArrayDeque<>();
        undo.push(afterClosing);
        try {
            H2Lock lock = H2Lock.take(connections, importer, report);
            undo.push(lock::close);
            Sql aside = connections.target();
            undo.push(aside::close);
            Sql sql = connections.target();
            undo.push(sql::close);
            long session = sql.number("SELECT SESSION_ID()");
            LockWatch watch = new LockWatch(connections.name(), () -> lock.blockers(session), report);
            undo.push(watch::close);
            return new H2Target(sql, aside, lock, watch, importer, afterClosing);
        } catch (RuntimeException e) {
            undo.forEach(Runnable::run);
            throw e;
        }
    }

    private H2Target(Sql sql, Sql aside, H2Lock lock, LockWatch watch, String importer, Runnable afterClosing) {
        sql.run("SET AUTOCOMMIT FALSE");
        H2Catalog catalog = new H2Catalog(sql);
        this.sql = sql;
        this.aside = aside;
        this.lock = lock;
        this.watch = watch;
        this.afterClosing = afterClosing;
        this.scratch = new H2Scratch(aside, importer);
        this.ledger = new H2Ledger(sql, aside, importer);
        this.definitions = new H2Definitions(
                sql,
                catalog,
                new H2Unfinished(aside, importer),
                new Attempts(sql, importer, new H2AttemptStore(aside)));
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
    public Definitions definitions() {
        return definitions;
    }

    @Override
    public Writer writer() {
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
        if (H2Meta.exists(sql, "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN")) {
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
