package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.codec.Json;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A primary and its replica, which share no identity, for users without replication privileges. */
class MariaDbReplicasTest {
    private static MariaDbServer primaryServer;
    private static MariaDbServer replicaServer;

    @TempDir
    Path folder;

    private TestDatabase primary;
    private TestDatabase replica;

    @BeforeAll
    static void startServers() {
        assumeTrue(System.getenv("RECORDFERRY_MYSQLD") == null, "uses MariaDB's GTIDs");
        primaryServer = MariaDbServer.start("--server-id=71");
        replicaServer = MariaDbServer.start("--server-id=72", "--log-slave-updates");
    }

    @AfterAll
    static void stopServers() {
        if (replicaServer != null) {
            replicaServer.close();
            primaryServer.close();
        }
    }

    @AfterEach
    void stopReplicating() {
        replica.run("STOP SLAVE");
    }

    /** Both servers number their databases alike. */
    @BeforeEach
    void replicate() {
        primary = primaryServer.newDatabase("owner");
        replica = replicaServer.newDatabase("owner");
        replayFrom(primary.value("SELECT @@gtid_binlog_pos"));
        replica.run("CHANGE MASTER TO master_host = '127.0.0.1', master_port = " + primaryServer.port()
                + ", master_user = 'root', master_use_gtid = slave_pos; START SLAVE");
        primary.run("CREATE TABLE customer (id int PRIMARY KEY); INSERT INTO customer VALUES (1)");
        catchUp();
    }

    @Test
    void thePrimaryOfTheReplicaThatWasReadIsRefused() {
        Sync sync = new Sync(replica, primary, folder).importer("restoredFromSource", true);
        sync.refuses("check", "is the primary of the replica");
        sync.export();
        sync.refuses("import --adopt", "is the primary of the replica");

        try (TestDatabase unrelated = MariaDbServer.shared().newDatabase("owner")) {
            sync.database("target", unrelated)
                    .importer("restoredFromSource", null)
                    .importRuns();
            assertThat(unrelated.rows("SELECT id FROM customer")).containsExactly("1");
        }
    }

    @Test
    void aReplicaOfTheSourceIsRefusedEvenWhileStopped() {
        Sync sync = new Sync(primary, replica, folder).importer("restoredFromSource", true);
        sync.export();
        sync.refuses("import --adopt", "is a replica of the source");

        replica.run("STOP SLAVE");
        sync.refuses("import --adopt", "is a replica of the source");

        replica.run("RESET SLAVE ALL");
        replayFrom("");
        sync.importer("restoredFromSource", null).importRuns("--adopt");
    }

    @Test
    void aStoppedReplicaVouchesForNothingAndOneThatWentBackIsRefused() throws IOException {
        String earlier = primary.value("SELECT @@gtid_binlog_pos");
        primary.run("INSERT INTO customer VALUES (2)");
        catchUp();
        Sync sync = new Sync(replica, primary, folder);
        sync.export();
        Instant running = heartbeat(sync);

        replica.run("STOP SLAVE");
        sync.export().says("No changes");
        assertThat(heartbeat(sync)).isEqualTo(running);

        replica.run("SET sql_log_bin = 0; DELETE FROM customer WHERE id = 2");
        replayFrom(earlier);
        sync.refuses("export", "older state than run 1", "caught up");

        replica.run("START SLAVE");
        catchUp();
        sync.export().says("No changes");
        assertThat(heartbeat(sync)).isAfter(running);
    }

    private void replayFrom(String gtid) {
        replica.run("RESET MASTER; SET GLOBAL gtid_slave_pos = '" + gtid + "'");
    }

    private void catchUp() {
        await().until(() -> replica.value("SELECT @@gtid_slave_pos").equals(primary.value("SELECT @@gtid_binlog_pos")));
    }

    private static Instant heartbeat(Sync sync) throws IOException {
        return Json.read(Files.readAllBytes(sync.prefix().resolve("heartbeat.json")), Heartbeat.class)
                .time();
    }
}
