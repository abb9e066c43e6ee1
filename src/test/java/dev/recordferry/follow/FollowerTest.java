package dev.recordferry.follow;

import static dev.recordferry.follow.Followed.eventually;
import static dev.recordferry.follow.Followed.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.RenameCollectionOptions;
import dev.recordferry.api.Update;
import dev.recordferry.follow.FollowerState.Phase;
import dev.recordferry.testing.MongoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class FollowerTest {
    private final Replica replica = new Replica();
    private Followed it;

    @BeforeEach
    void open(@TempDir Path folder) {
        it = new Followed(MongoServer.shared(), folder);
    }

    @AfterEach
    void close() {
        Optional.ofNullable(it).ifPresent(Followed::close);
    }

    @Test
    void deliversEachKindOfChangeInOrderAndGoesOnAfterAStopWithNoEvents() throws Exception {
        it.insert(0);
        it.run(replica).close();
        List<String> list = Collections.nCopies(9, "a text that makes cutting cheaper than replacing");
        it.orders.insertOne(
                new Document("_id", 1).append("old", 1).append("list", list).toBsonDocument());
        it.update(1, "{$set: {'a.b': 2}, $unset: {old: 1}}");
        it.orders.updateOne(id(1), List.of(BsonDocument.parse("{$set: {list: {$slice: ['$list', 8]}}}")));
        it.orders.replaceOne(id(1), BsonDocument.parse("{whole: true}"));
        it.insert(2);
        it.update(2, "{$set: {n: 1}}");
        it.orders.deleteOne(id(2));

        Properties properties = new Properties();
        properties.putAll(Map.of(
                "mongo.connection-string",
                it.url,
                "mongo.collection",
                "orders",
                "oplog-file",
                it.file,
                "queue-size",
                1));
        Follower follower = Follower.run(properties, replica);
        try (follower) {
            replica.awaitCall("delete 2");
            assertThat(follower.await(Duration.ZERO)).isFalse();
            assertThat(follower.state().phase()).isEqualTo(Phase.FOLLOWING);
        }

        assertThat(replica.calls)
                .containsExactly("insert 1", "update 1", "update 1", "update 1", "insert 2", "update 2", "delete 2");
        BsonDocument now = BsonDocument.parse("{_id: 1, whole: true}");
        BsonInt32 one = new BsonInt32(1);
        assertThat(replica.updates)
                .containsExactly(
                        new Update(one, BsonDocument.parse("{a: {b: 2}}"), List.of("old"), Map.of(), false, now),
                        new Update(one, new BsonDocument(), List.of(), Map.of("list", 8), false, now),
                        new Update(one, new BsonDocument(), List.of(), Map.of(), true, now),
                        new Update(new BsonInt32(2), BsonDocument.parse("{n: 1}"), List.of(), Map.of(), false, null));
        assertThat(follower.state())
                .extracting(FollowerState::phase, FollowerState::events)
                .containsExactly(Phase.STOPPED, 7L);
        assertThat(it.notices).singleElement().asString().contains("first start", it.file.toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{collation: {locale: 'en', strength: 2, numericOrdering: true}}",
                "{clusteredIndex: {key: {_id: 1}, unique: true}}",
                "{clusteredIndex: {key: {_id: 1}, unique: true}, collation: {locale: 'en', strength: 2}}"
            })
    void anExportOfMixedIdsResumesAfterEveryDocumentAndIsNotRepeated(String options) throws Exception {
        BsonDocument create = new BsonDocument("create", new BsonString("orders"));
        create.putAll(BsonDocument.parse(options));
        it.database.runCommand(create);
        BsonArray ids = BsonArray.parse(
                "[true, 'B', 'a', 'c', 2.5, null, {k: 'Z'}, {$oid: '0123456789abcdef01234567'}, {$date: 5}]");
        it.orders.insertMany(ids.stream().map(id -> new BsonDocument("_id", id)).toList());

        List<String> calls = new ArrayList<>();
        for (int start = 0; start < ids.size() - 1; start++) {
            Replica takesOne = new Replica() {
                @Override
                void before(String call) {
                    if (!calls.isEmpty()) {
                        throw new Undeliverable("Enough.");
                    }
                }
            };
            Follower follower = it.run(it.config(takesOne).initialExport(true));
            assertThatThrownBy(follower::await).hasMessage("Enough.");
            calls.addAll(takesOne.calls);
            replica.documents.putAll(takesOne.documents);
        }
        it.orders.updateMany(new BsonDocument(), BsonDocument.parse("{$set: {during: 'the export'}}"));
        try (Follower ignored = it.run(it.config(replica).initialExport(true))) {
            it.insert(-1);
            replica.awaitCall("insert -1");
        }
        it.run(it.config(replica).initialExport(true));
        it.awaitSame(replica, -2);

        calls.addAll(replica.calls);
        assertThat(calls)
                .doesNotHaveDuplicates()
                .filteredOn(call -> call.startsWith("export"))
                .hasSameSizeAs(ids);
    }

    @Test
    void aListenerThatThrowsIsRetriedAndThenStopsTheFollowerBeforeItsEvent() {
        List<String> attempts = new CopyOnWriteArrayList<>();
        Replica failing = new Replica() {
            @Override
            void before(String call) throws IOException {
                attempts.add(call);
                if (attempts.size() == 1 || call.equals("insert 2")) {
                    throw new IOException("the index is down");
                }
            }
        };
        Follower follower = it.run(failing);
        it.insert(1, 2, 3);

        assertThatThrownBy(follower::await).hasMessageContainingAll("6 attempts", "the index is down");
        assertThat(failing.calls).containsExactly("insert 1");
        assertThat(attempts).hasSize(8);
        assertThat(follower.state().phase()).isEqualTo(Phase.FAILED);
        assertThat(follower.state().lastError()).contains("the index is down");

        it.run(replica);
        replica.awaitCall("insert 3");
        assertThat(replica.calls).containsExactly("insert 2", "insert 3");
    }

    @Test
    void thePositionMovesOnAQuietCollectionButNeverPastTheListener() {
        CountDownLatch release = new CountDownLatch(1);
        CountDownLatch held = new CountDownLatch(1);
        Replica slow = new Replica() {
            @Override
            void before(String call) throws InterruptedException {
                held.countDown();
                release.await();
            }
        };
        it.run(it.config(slow).oplogUpdateIntervalMinutes(0));
        Instant began = it.saved().time();
        eventually(() -> {
            it.database.getCollection("other").insertOne(new Document());
            assertThat(it.saved().time()).isAfter(began.plusSeconds(1));
        });
        it.insert(1);
        eventually(() -> assertThat(held.getCount()).isZero());

        it.run(it.config(replica).dryRun(true));
        replica.awaitCall("insert 1");
        assertThatThrownBy(() -> it.run(replica)).hasMessageContaining("Another follower is using");
        release.countDown();
    }

    @Test
    void theDelayRewindsARestartAndADryRunSavesNothing() throws IOException {
        try (Follower ignored = it.run(it.config(replica).dryRun(true))) {
            it.awaitSame(replica, 1);
        }
        assertThat(it.file.getParent()).isEmptyDirectory();
        try (Follower ignored = it.run(replica)) {
            it.awaitSame(replica, 2);
        }
        String saved = Files.readString(it.file);

        Replica again = new Replica();
        try (Follower ignored = it.run(it.config(again).oplogDelayMinutes(1).dryRun(true))) {
            it.awaitSame(again, 3);
        }
        assertThat(again.calls).containsExactly("insert 1", "insert 2", "insert 3");
        assertThat(it.file).hasContent(saved);
    }

    @Test
    void dropsAndRenamesAreToldAndSurvivedAlsoAcrossRestarts() {
        String name = it.database.getName();
        Follower follower = it.run(it.config(replica).initialExport(true));
        eventually(() -> assertThat(it.saved().exported()).isTrue());
        it.insert(1);
        it.orders.drop();
        replica.awaitCall("drop");
        follower.close();

        follower = it.run(it.config(replica).initialExport(true));
        it.insert(2);
        it.orders.renameCollection(new MongoNamespace(name, "old"));
        it.awaitSame(replica, 3);
        it.database
                .getCollection("old")
                .renameCollection(it.orders.getNamespace(), new RenameCollectionOptions().dropTarget(true));
        replica.awaitCall("export 2");
        it.awaitSame(replica, 4);
        it.database.drop();
        it.awaitSame(replica, 5);

        assertThat(replica.calls)
                .filteredOn(call -> !call.equals("dropDatabase"))
                .containsSubsequence(
                        "insert 1",
                        "drop",
                        "insert 2",
                        "rename " + name + ".orders " + name + ".old",
                        "insert 3",
                        "rename " + name + ".old " + name + ".orders",
                        "export 2",
                        "insert 4",
                        "drop",
                        "insert 5")
                .filteredOn("drop"::equals)
                .hasSize(2);
        assertThat(follower.state().lastError()).isNull();
    }

    @Test
    void anUpdateWhoseDescriptionAloneIsTooLargeComesAsAReplacement() {
        String name = "n".repeat(100_000);
        it.orders.insertOne(new Document("_id", 1)
                .append(name, Collections.nCopies(200, new Document("keep", "k".repeat(200)).append("x", 0)))
                .toBsonDocument());
        it.run(it.config(replica).initialExport(true));
        replica.awaitCall("export 1");
        it.update(1, "{$set: {small: 1}}");
        // The description repeats the long name for each element.
        it.orders.updateOne(
                id(1),
                List.of(BsonDocument.parse("{$set: {%s: {$map: {input: '$%s', in: {keep: '$$this.keep', x: 1}}}}}"
                        .formatted(name, name))));
        it.update(1, "{$set: {small: 2}}");

        it.awaitSame(replica, 2);
        assertThat(replica.updates).extracting(Update::replaced).containsExactly(false, true, false);
    }

    @Test
    void aRefusedLoginOrAViewIsExplainedWithoutThePassword() {
        assertThatThrownBy(
                        () -> it.run(it.config(replica).mongoConnectionString(it.url.replace("//", "//ann:hunter2@"))))
                .hasMessageContaining("login")
                .satisfies(e -> assertThat(ExceptionUtils.getStackTrace(e)).doesNotContain("hunter2"));
        it.database.createView("orders", "other", List.of());
        assertThatThrownBy(() -> it.run(replica)).hasMessageContaining("is a view");
        assertThat(it.file).doesNotExist();
    }
}
