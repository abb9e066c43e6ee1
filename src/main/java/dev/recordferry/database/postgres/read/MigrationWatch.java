package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.read.Polling;
import dev.recordferry.database.read.SnapshotErrors;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Parallel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Owns a snapshot's connections, and terminates them when they block a migration, since all of the application's
 * queries on that table would queue behind it.
 */
final class MigrationWatch implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** A short export gets the chance to finish first. */
    private static final int GRACE_POLLS = 2;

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

    /** Why the connections were terminated, if they were. */
    Optional<FerryException> abortReason() {
        return Optional.ofNullable(reason);
    }

    @Override
    public void close() {
        closed.countDown();
        sessions.values().forEach(Sql::close);
    }

    private void watch() {
        if (!Polling.pause(POLL_INTERVAL, closed)) {
            return;
        }
        try (Sql sql = connections.open()) {
            int waited = 0;
            do {
                String ours = sessions.keySet().stream().map(String::valueOf).collect(joining(",", "'{", "}'::int[]"));
                List<String> blocked = sql.texts("""
                        SELECT relation::regclass::text FROM pg_locks
                        WHERE NOT granted AND locktype = 'relation' AND pid <> ALL (%1$s) AND pg_blocking_pids(pid) && %1$s""".formatted(ours));
                waited = blocked.isEmpty() ? 0 : waited + 1;
                if (waited >= GRACE_POLLS) {
                    reason = SnapshotErrors.yieldedToMigration(blocked.get(0));
                    // A backend that is waiting for a lock would not notice that its socket was closed.
                    sql.tryInAutoCommit("SELECT pg_terminate_backend(pid) FROM unnest(" + ours + ") pid");
                    close();
                }
            } while (Polling.pause(POLL_INTERVAL, closed));
        } catch (FerryException e) {
            reason = new FerryException(
                    e.problem().remedy("An export needs this extra connection to watch for migrations."), e);
            close();
        }
    }
}
