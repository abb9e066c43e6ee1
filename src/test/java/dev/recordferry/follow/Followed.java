package dev.recordferry.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.follow.position.PositionFile;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.testing.MongoServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** A new collection {@code orders}, and the followers that a test starts on it. */
final class Followed implements AutoCloseable {
    final MongoDatabase database;
    final MongoCollection<BsonDocument> orders;
    final String url;
    final Path file;
    final List<String> notices = new CopyOnWriteArrayList<>();
    private final List<Follower> followers = new ArrayList<>();

    Followed(MongoServer server, Path folder) {
        database = server.newDatabase();
        orders = database.getCollection("orders", BsonDocument.class);
        url = server.url(database);
        file = folder.resolve("orders.oplog");
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(30))
                .untilAsserted(assertion);
    }

    static BsonDocument id(int id) {
        return new BsonDocument("_id", new BsonInt32(id));
    }

    FollowerConfig.Builder config(FollowerListener listener) {
        return FollowerConfig.builder()
                .mongoConnectionString(url)
                .mongoCollection("orders")
                .oplogFile(file)
                .report(notices::add)
                .listener(listener);
    }

    Follower run(FollowerConfig.Builder config) {
        followers.add(Follower.run(config.build()));
        return followers.get(followers.size() - 1);
    }

    Follower run(FollowerListener listener) {
        return run(config(listener));
    }

    void insert(int... ids) {
        orders.insertMany(Arrays.stream(ids).mapToObj(Followed::id).toList());
    }

    void update(int id, String update) {
        orders.updateOne(id(id), BsonDocument.parse(update));
    }

    /** Writes a last document, and when that has come compares all. */
    void awaitSame(Replica replica, int lastId) {
        insert(lastId);
        replica.awaitCall("insert " + lastId);
        assertThat(replica.documents.equals(Replica.contents(orders)))
                .as("equal after %s", replica.calls)
                .isTrue();
    }

    FollowerPosition saved() {
        return new PositionFile(file, orders.getNamespace()).read().orElseThrow();
    }

    @Override
    public void close() {
        followers.forEach(Follower::close);
    }
}
