package dev.recordferry.follow;

import static dev.recordferry.follow.Followed.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.follow.FollowerState.Phase;
import dev.recordferry.testing.MongoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What needs servers of its own. */
@Timeout(600)
class FollowerOutageTest {
    private final Replica replica = new Replica();

    @TempDir
    Path folder;

    @Test
    void survivesARestartAndAnElection() throws IOException {
        try (MongoServer first = MongoServer.replicaSet();
                Followed before = new Followed(first, folder)) {
            String url = before.url + "?replicaSet=test&serverSelectionTimeoutMS=3000&heartbeatFrequencyMS=500";
            Follower follower = before.run(before.config(replica).mongoConnectionString(url));
            before.awaitSame(replica, 1);

            first.kill();
            eventually(() -> assertThat(follower.state().phase()).isEqualTo(Phase.RECONNECTING));
            first.launch();
            try (MongoServer second = MongoServer.start("--replSet", "test")) {
                first.awaitPrimary();
                before.awaitSame(replica, 2);

                first.handOverTo(second);
                second.client()
                        .getDatabase(before.database.getName())
                        .getCollection("orders")
                        .insertOne(new Document("_id", 3));
                replica.awaitCall("insert 3");
                follower.close();
            }
            assertThat(replica.calls).containsExactly("insert 1", "insert 2", "insert 3");
            assertThat(before.notices).contains("Reached the server again.");
        }
    }

    @Test
    void aPositionThatHasLeftTheOplogIsAnErrorAndADelayThatHasIsNot() throws Exception {
        try (MongoServer server = MongoServer.replicaSet("--oplogSize=1", "--syncdelay=1");
                Followed it = new Followed(server, folder)) {
            it.run(replica).close();
            String saved = Files.readString(it.file);
            eventually(() -> {
                it.database.getCollection("other").insertOne(new Document("filler", "x".repeat(300_000)));
                Document oldest = server.client()
                        .getDatabase("local")
                        .getCollection("oplog.rs")
                        .find()
                        .first();
                assertThat(oldest.getString("ns")).endsWith(".other");
            });

            assertThatThrownBy(() -> it.run(replica).await())
                    .hasMessageContainingAll("no longer in the server's oplog", "delete " + it.file);
            assertThat(it.file).hasContent(saved);

            Files.delete(it.file);
            it.run(replica).close();
            it.run(it.config(replica).oplogDelayMinutes(60));
            it.awaitSame(replica, 1);
            assertThat(it.notices).anyMatch(notice -> notice.contains("does not reach back"));

            Path foreign = Files.writeString(folder.resolve("foreign"), saved);
            assertThatThrownBy(() -> it.run(it.config(replica)
                            .mongoConnectionString(MongoServer.shared().url(it.database))
                            .oplogFile(foreign)))
                    .hasMessageContainingAll("another replica set", "delete " + foreign);
        }
    }

    @Test
    void aStandaloneServerIsRefusedAndOneThatIsDownIsWaitedForOnlyIfLaunched() {
        try (MongoServer server = MongoServer.start();
                Followed it = new Followed(server, folder)) {
            assertThatThrownBy(() -> it.run(replica)).hasMessageContainingAll("not a replica set", "--replSet");
            assertThat(it.file).doesNotExist();

            server.kill();
            FollowerConfig.Builder config =
                    it.config(replica).mongoConnectionString(it.url + "?serverSelectionTimeoutMS=100");
            assertThatThrownBy(() -> it.run(config)).hasMessageContainingAll("Cannot reach", server.host());
            try (Follower waiting = Follower.launch(config.build())) {
                eventually(() -> assertThat(waiting.state().phase()).isEqualTo(Phase.RECONNECTING));
            }
        }
    }
}
