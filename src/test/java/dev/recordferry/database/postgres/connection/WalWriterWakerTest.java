package dev.recordferry.database.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The importer's user is no superuser. A lock makes its import last. */
class WalWriterWakerTest extends SyncTest {
    private static final String WAKERS =
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'DO %'";

    @BeforeEach
    void exportARow() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY)");
        source.run("INSERT INTO t VALUES (1)");
        sync.export();
    }

    private void importAfter(Runnable meanwhile) {
        CompletableFuture<Result> running;
        try (Sql holder = target.open()) {
            holder.run("BEGIN; LOCK t IN SHARE MODE");
            running = CompletableFuture.supplyAsync(() -> sync.importRuns());
            meanwhile.run();
        }
        running.join();
    }

    private void awaitRows(String query, int count) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(target.rows(query)).hasSize(count));
    }

    @Test
    void itRunsBesideALongImportAndEndsWithIt() {
        importAfter(() -> awaitRows(WAKERS + " AND wait_event = 'PgSleep'", 1));

        awaitRows(WAKERS, 0);
        sync.assertSame();
    }

    @Test
    void anImportGoesOnWithoutIt() {
        importAfter(() -> {
            awaitRows(WAKERS, 1);
            target.rows("SELECT pg_terminate_backend(pid, 10000) FROM (" + WAKERS + ") wakers");
        });

        sync.assertSame();
    }

    /** The limit alone would leave enough, but not with the connections that are in use. */
    @Test
    void itTakesNoConnectionWhereThoseAreScarce() {
        target.run("ALTER DATABASE " + ((PostgresServer.Database) target).name() + " CONNECTION LIMIT 31");

        importAfter(() -> {
            awaitRows("SELECT FROM pg_locks WHERE relation = 't'::regclass AND waitstart < now() - interval '1s'", 1);
            assertThat(target.rows(WAKERS)).isEmpty();
        });

        sync.assertSame();
    }
}
