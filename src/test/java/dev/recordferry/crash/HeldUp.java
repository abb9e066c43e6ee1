package dev.recordferry.crash;

import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Stops a command in the middle of its work on PostgreSQL, behind a lock. */
final class HeldUp {
    /** FROM and WHERE for RecordFerry's sessions in a database. */
    static final String SESSIONS =
            " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'recordferry'";

    private HeldUp() {}

    /** Takes locks with a query, starts the command, acts once that waits for them, and lets it go on. */
    static Result command(Sync sync, TestDatabase database, String query, String command, Runnable meanwhile) {
        TestDatabase admin = superuser(database);
        CompletableFuture<Result> running;
        try (Sql holder = admin.open()) {
            holder.run("BEGIN");
            holder.texts(query);
            running = Repeating.inBackground(() -> sync.command(command));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> running.isDone()
                            || !admin.rows("SELECT pid" + SESSIONS + " AND wait_event_type = 'Lock'")
                                    .isEmpty());
            meanwhile.run();
        }
        return running.join();
    }

    static TestDatabase superuser(TestDatabase database) {
        return ((PostgresServer.Database) database).asSuperuser();
    }
}
