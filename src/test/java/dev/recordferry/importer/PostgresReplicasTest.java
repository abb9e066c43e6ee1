package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.codec.Json;
import dev.recordferry.testing.PostgresCluster;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standbys, subscribers and physical copies, as sources and as targets. */
class PostgresReplicasTest {
    private static final String CUSTOMER = "CREATE TABLE customer (id int PRIMARY KEY)";
    private static PostgresCluster backup;

    @TempDir
    Path folder;

    private PostgresCluster primary;
    private Sync sync;

    @BeforeAll
    static void makeBackup(@TempDir Path folder) throws IOException, SQLException {
        backup = PostgresCluster.create(folder.resolve("backup"));
        try (PostgresCluster running = backup.start()) {
            running.run("SET ROLE owner; " + CUSTOMER + "; INSERT INTO customer VALUES (1)");
        }
    }

    @BeforeEach
    void startPrimary() throws IOException {
        primary = restore("primary").start();
        sync = new Sync(primary, PostgresServer.shared().newDatabase("owner"), folder);
        exportFrom(primary);
    }

    @AfterEach
    void stop() {
        sync.close();
    }

    @Test
    void unloggedTablesOnAStandbyGetTheirRemedy() throws IOException {
        primary.run("""
                SET ROLE owner; CREATE UNLOGGED TABLE cache (id int PRIMARY KEY);
                CREATE TABLE visit (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE UNLOGGED TABLE visit_rest PARTITION OF visit DEFAULT""");
        try (PostgresCluster standby = standby()) {
            exportFrom(standby);
            sync.refuses("export", "cache SET LOGGED", "visit_rest SET LOGGED", "excludedTypes");

            sync.exporter("excludedTypes", "cache, visit").export();
        }
    }

    @Test
    void unloggedTablesAreReloadedAfterACrashOfTheTargetThoughNothingIsPending(@TempDir Path other) throws IOException {
        try (Sync copy = new Sync(
                PostgresServer.shared().newDatabase("reader"), restore("target").start(), other)) {
            copy.target.run("DROP TABLE customer");
            copy.source.run("""
                    CREATE UNLOGGED TABLE cache (id int PRIMARY KEY); CREATE UNLOGGED TABLE hit (id int);
                    CREATE TABLE visit (id int PRIMARY KEY) PARTITION BY RANGE (id);
                    CREATE UNLOGGED TABLE visit_rest PARTITION OF visit DEFAULT;
                    INSERT INTO cache VALUES (1); INSERT INTO hit VALUES (2); INSERT INTO visit VALUES (3)""");
            copy.ferry();
            copy.target.run("CHECKPOINT");
            PostgresCluster image = ((PostgresCluster) copy.target).copyTo(folder.resolve("crashed"));
            Files.delete(folder.resolve("crashed/postmaster.pid"));
            try (PostgresCluster crashed = image.start()) {
                crashed.run("INSERT INTO cache VALUES (50)");

                copy.set("databases.target.url", crashed.url()).importRuns().says("Reloading cache, hit");

                assertThat(crashed.rows("TABLE cache UNION ALL TABLE hit UNION ALL TABLE visit ORDER BY 1"))
                        .containsExactly("1", "2", "3", "50");
                copy.importRuns().says("Up to date");
            }
        }
    }

    @Test
    void aStandbyBehindTheLastRunIsRefusedUntilItCatchesUp() throws IOException {
        try (PostgresCluster standby = standby()) {
            pause(standby);
            primary.run("INSERT INTO customer VALUES (2)");
            sync.ferry();

            exportFrom(standby);
            sync.refuses("export", "older state than run 1", "caught up");
            sync.refuses("check", "older state than run 1");
            SourceAsTargetTest.asFirstRelease(sync);
            sync.refuses("export", "older state than run 1");

            standby.run("SELECT pg_wal_replay_resume()");
            catchUp(standby);
            sync.export().says("No changes since run 1");
        }
    }

    @Test
    void aStandbyVouchesOnlyForWhatItHasReplayed() throws IOException {
        try (PostgresCluster standby = standby()) {
            exportFrom(standby);
            Instant quiet = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            sync.ferry();
            Instant caughtUp = read("heartbeat.json", Heartbeat.class).time();
            assertThat(caughtUp).isAfterOrEqualTo(quiet);

            pause(standby);
            primary.run("INSERT INTO customer VALUES (2)");
            await().until(() -> caughtUp.plusSeconds(1).isBefore(Instant.now()));
            sync.export().says("No changes");
            assertThat(read("heartbeat.json", Heartbeat.class).time()).isEqualTo(caughtUp);
            sync.importer("maxLag", "1s").command("import").failed(1, "maxLag", "replaying");

            sync.export("--full");
            Manifest stalled = read("runs/0000000002.json", Manifest.class);
            assertThat(stalled.time()).isEqualTo(caughtUp);
            assertThat(stalled.exportTime())
                    .isAfter(caughtUp.plusSeconds(1))
                    .isEqualTo(stalled.newestFull().time());
        }
    }

    @Test
    void neitherThePrimaryNorItsStandbyIsATargetForTheOther() throws IOException {
        try (PostgresCluster standby = standby();
                PostgresCluster copy = restore("copy").start()) {
            exportFrom(standby).database("target", primary).importer("restoredFromSource", true);
            sync.command("check").failed(1, "is the primary of the replica");
            sync.export();
            sync.command("import", "--adopt").failed(1, "is the primary of the replica");
            assertThat(primary.content()).containsOnlyKeys("customer");
            sync.database("target", copy).importRuns("--adopt");

            exportFrom(primary).database("target", standby).export();
            sync.command("import", "--adopt").failed(1, "is a replica of the source");
        }
    }

    @Test
    void aPhysicalCopyNeedsTheSettingWhichDoesNotCoverTheSourceItself() throws IOException {
        try (PostgresCluster copy = restore("copy").start()) {
            primary.run("INSERT INTO customer VALUES (2)");
            sync.database("target", copy).export();
            sync.command("import", "--adopt").failed(1, "source's identity", "primary.restoredFromSource=true");

            sync.importer("restoredFromSource", true).importRuns("--adopt");
            assertThat(copy.rows("SELECT id FROM customer")).containsExactlyInAnyOrder("1", "2");

            primary.close();
            primary.start();
            sync.set("databases.target.url", primary.url().replace("127.0.0.1", "localhost"));
            sync.command("import", "--adopt").failed(1, "is the source itself");
        }
    }

    @Test
    void aSourceThatWasRestartedAtAnotherAddressIsNotTakenForACopy() throws IOException {
        sync.export();
        primary.close();
        try (PostgresCluster moved = primary.copyTo(folder.resolve("moved")).start()) {
            sync.database("target", moved).importer("restoredFromSource", true);
            sync.command("import", "--adopt").failed(1, "may be the source after a restart", "export once more");
            assertThat(moved.content()).containsOnlyKeys("customer");

            primary.start();
            sync.export().says("No changes");
            sync.importRuns("--adopt");
        }
    }

    @Test
    void aPrimaryWhoseStandbyHasDisconnectedIsNotTakenForACopy() throws IOException {
        try (PostgresCluster standby = standby()) {
            exportFrom(standby).export();
        }
        await().until(() -> primary.rows("SELECT pid FROM pg_stat_replication").isEmpty());

        sync.database("target", primary).importer("restoredFromSource", true);
        sync.command("import", "--adopt").failed(1, "may be the source's primary");
        assertThat(primary.content()).containsOnlyKeys("customer");
    }

    @Test
    void aRestoredSourceBeginsANewStream() throws IOException {
        primary.run("INSERT INTO customer VALUES (2)");
        sync.ferry();
        try (PostgresCluster restored = restore("restored").start()) {
            exportFrom(restored).refuses("export", "older state", "export --restart", "import --resync");

            sync.export("--restart");
            sync.importRuns("--resync");
            assertThat(sync.target.rows("SELECT id FROM customer")).containsExactly("1");
        }
    }

    @Test
    void neitherAPublisherNorItsSubscriberIsATargetForTheOther() {
        try (TestDatabase subscriber = PostgresServer.shared().newDatabase("reader")) {
            primary.run("CREATE PUBLICATION everything FOR TABLE customer");
            subscriber.run(CUSTOMER);
            subscriber.run("CREATE SUBSCRIPTION reports CONNECTION '" + primary.connectionInfo()
                    + "' PUBLICATION everything WITH (copy_data = false)");
            try {
                exportFrom(subscriber).database("target", primary).export();
                sync.command("import", "--adopt").failed(1, "is the primary of the replica");

                exportFrom(primary).set("databases.source.password", null).database("target", subscriber);
                sync.export("--restart");
                sync.command("import", "--adopt").failed(1, "is a replica of the source");
            } finally {
                subscriber.run("DROP SUBSCRIPTION reports");
            }
        }
    }

    @Test
    void aServerThatHidesItsWalIsStillExportedAndProtected() {
        primary.run("REVOKE EXECUTE ON FUNCTION pg_current_wal_flush_lsn, pg_stat_get_subscription FROM PUBLIC");
        sync.ferry();
        assertThat(sync.target.rows("SELECT id FROM customer")).containsExactly("1");

        sync.database("target", primary).command("import", "--adopt").failed(1, "is the source itself");
    }

    private Sync exportFrom(TestDatabase database) {
        return sync.database("source", database).set("databases.source.user", "reader");
    }

    private PostgresCluster restore(String name) throws IOException {
        return backup.copyTo(folder.resolve(name));
    }

    private PostgresCluster standby() throws IOException {
        PostgresCluster standby = restore("standby").startAsStandbyOf(primary);
        primary.run("UPDATE customer SET id = id");
        catchUp(standby);
        return standby;
    }

    private void catchUp(PostgresCluster standby) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> standby.value("SELECT pg_last_wal_replay_lsn()")
                        .equals(primary.value("SELECT pg_current_wal_flush_lsn()")));
    }

    private static void pause(PostgresCluster standby) {
        standby.run("SELECT pg_wal_replay_pause()");
        await().until(() ->
                standby.value("SELECT pg_get_wal_replay_pause_state()").equals("paused"));
    }

    private <T> T read(String name, Class<T> type) throws IOException {
        return Json.read(Files.readAllBytes(sync.prefix().resolve(name)), type);
    }
}
