package dev.recordferry.database.mysql.read;

import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Parallel;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A snapshot's second connection. First it holds the tables still while the snapshot is taken. Then it looks out for a
 * migration that waits for the snapshot, since every query of the application on that table waits behind it. A user
 * with only {@code SELECT} sees no other session, but can tell by being made to wait in the same way.
 */
final class MigrationWatch implements AutoCloseable {
    private static final long POLL_MILLIS = 500;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private final Sql sql;
    private final CountDownLatch closed = new CountDownLatch(1);

    MigrationWatch(Sql sql) {
        this.sql = sql;
    }

    /** Takes a table's metadata lock until the transaction ends. It fails unless all columns may be read. */
    static void touch(Sql sql, TableName table) {
        sql.run("SELECT SQL_NO_CACHE * FROM " + Sql.quote(table.name()) + " LIMIT 0");
    }

    /** Lets go of the tables, which the snapshot now holds itself. */
    void begin(List<TableName> tables, Consumer<FerryException> end) {
        sql.run("ROLLBACK");
        sql.run("SET lock_wait_timeout = 1");
        Parallel.inBackground(() -> {
            try (sql) {
                while (!closesWithinOnePoll()) {
                    tables.stream().takeWhile(table -> closed.getCount() > 0).forEach(this::probe);
                }
            } catch (FerryException e) {
                end.accept(e);
            }
        });
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void probe(TableName table) {
        try {
            touch(sql, table);
        } catch (FerryException e) {
            throw e.getCause() instanceof SQLException cause && cause.getErrorCode() == LOCK_WAIT_TIMEOUT
                    ? new SnapshotLostException("The snapshot gave way to a migration of " + table + ".", null)
                    : e;
        }
    }

    private boolean closesWithinOnePoll() {
        try {
            return closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
