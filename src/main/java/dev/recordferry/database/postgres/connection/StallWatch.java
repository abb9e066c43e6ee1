package dev.recordferry.database.postgres.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.watchdog.Watchdog;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rolls a bulk load back when rows have stopped coming while another session waits for its locks. That session
 * may be a filter's or a route step's, with which the import would wait for itself, unnoticed by the server.
 */
public final class StallWatch {
    private static final String BLOCKED =
            "SELECT FROM pg_locks WHERE CASE WHEN NOT granted THEN pg_backend_pid() = ANY (pg_blocking_pids(pid)) END";

    private final Sql sql;
    private final CopyWriter copyWriter;
    private final Object lock;
    private final Function<String, RuntimeException> abandoned;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private boolean progressed = true;
    private @Nullable RuntimeException failure;

    /**
     * @param lock guards the connection, and must be held for each call
     * @param abandoned makes the failure that follows a rollback, from its reason
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public StallWatch(Sql sql, CopyWriter copyWriter, Object lock, Function<String, RuntimeException> abandoned) {
        this.sql = sql;
        this.copyWriter = copyWriter;
        this.lock = lock;
        this.abandoned = abandoned;
        long millis = Watchdog.probeTimeout().toMillis();
        clock.scheduleWithFixedDelay(this::check, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** Must precede each use of the connection, and throws if the transaction has ended meanwhile. */
    public void progress() {
        progressed = true;
        if (failure != null) {
            throw failure;
        }
    }

    private void check() {
        synchronized (lock) {
            if (!progressed && !clock.isShutdown()) {
                try {
                    copyWriter.end();
                    if (sql.exists(BLOCKED)) {
                        throw abandoned.apply("it stood still while another session waited for its tables");
                    }
                } catch (RuntimeException e) {
                    failure = e;
                    close();
                    sql.rollback();
                }
            }
            progressed = false;
        }
    }

    public void close() {
        clock.shutdown();
    }
}
