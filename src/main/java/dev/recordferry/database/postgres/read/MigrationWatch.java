package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Parallel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds a snapshot's connections, and ends them when a migration waits for their locks: every query of the application
 * on that table would be waiting behind the migration.
 */
final class MigrationWatch implements AutoCloseable {
    private static final long POLL_MILLIS = 200;

    /** A short export gets the chance to finish first. */
    private static final int POLLS_OF_PATIENCE = 2;

    private final Connections connections;
    private final Map<Long, Sql> sessions = new ConcurrentHashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable FerryException reason;

    MigrationWatch(Connections connections) {
        this.connections = connections;
        Parallel.inBackground(this::watch);
    }

    Sql add(Sql sql) {
        sessions.put(sql.number("SELECT pg_backend_pid()"), sql);
        if (closed.getCount() == 0) {
            close();
        }
        return sql;
    }

    /** Why the connections were ended, if they were. */
    Optional<FerryException> reasonForEnding() {
        return Optional.ofNullable(reason);
    }

    @Override
    public void close() {
        closed.countDown();
        sessions.values().forEach(Sql::close);
    }

    private void watch() {
        if (closesWithinOnePoll()) {
            return;
        }
        try (Sql sql = connections.open(connections::failed)) {
            int waited = 0;
            do {
                String ours = sessions.keySet().stream().map(String::valueOf).collect(joining(",", "'{", "}'::int[]"));
                List<String> contested = sql.texts("""
                        SELECT relation::regclass::text FROM pg_locks
                        WHERE NOT granted AND locktype = 'relation' AND pid <> ALL (%1$s) AND pg_blocking_pids(pid) && %1$s""".formatted(ours));
                waited = contested.isEmpty() ? 0 : waited + 1;
                if (waited >= POLLS_OF_PATIENCE) {
                    reason = new SnapshotLostException(
                            "The snapshot gave way to a migration of " + contested.get(0) + ".", null);
                    // A session that is itself waiting would not notice that its socket was closed.
                    sql.tryInAutoCommit("SELECT pg_terminate_backend(pid) FROM unnest(" + ours + ") pid");
                    close();
                }
            } while (!closesWithinOnePoll());
        } catch (FerryException e) {
            reason = new FerryException(
                    "Cannot watch for migrations, which takes one more connection. " + e.getMessage(), e);
            close();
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
