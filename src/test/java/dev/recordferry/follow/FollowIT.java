package dev.recordferry.follow;

import static dev.recordferry.follow.Followed.eventually;
import static dev.recordferry.follow.Followed.id;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.model.ReplaceOptions;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.testing.FailingStep;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.MongoServer;
import dev.recordferry.testing.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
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

/** The follower in the built jar, with a heap of 128 MB. */
@Timeout(600)
class FollowIT {
    private static final String JAR =
            Path.of("target/recordferry.jar").toAbsolutePath().toString();

    private final List<Process> processes = new ArrayList<>();
    private Path folder;
    private Followed it;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        this.folder = folder;
        it = new Followed(MongoServer.shared(), folder);
        Files.writeString(folder.resolve("application.properties"), "");
        set(
                "databases.shop.url=" + it.url,
                "followers.orders.database=shop",
                "followers.orders.collection=orders",
                "followers.orders.initialExport=true");
    }

    @AfterEach
    void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private void set(String... lines) throws IOException {
        Files.write(
                folder.resolve("application.properties"),
                Stream.of(lines).map(line -> "recordferry." + line).toList(),
                StandardOpenOption.APPEND);
    }

    private Process java(Redirect out, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx128m"));
        command.addAll(List.of(arguments));
        processes.add(new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out)
                .redirectError(folder.resolve("err").toFile())
                .start());
        return processes.get(processes.size() - 1);
    }

    private Process start(String command) throws IOException {
        return java(Redirect.to(folder.resolve("out").toFile()), "-jar", JAR, command);
    }

    private Result command(String... arguments) {
        return Jar.start(folder, List.of(), List.of(arguments)).await();
    }

    private Result ended(Process process) throws Exception {
        return new Result(process.waitFor(), text("err"));
    }

    private String text(String file) throws IOException {
        return Files.exists(folder.resolve(file)) ? new String(Files.readAllBytes(folder.resolve(file)), UTF_8) : "";
    }

    /** The whole lines on standard output. */
    private List<String> lines() throws IOException {
        String text = text("out");
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    private void awaitText(Process process, String file, String words) {
        await().atMost(Duration.ofMinutes(3))
                .failFast(() -> assertThat(process.isAlive()).as(text("err")).isTrue())
                .until(() -> text(file).contains(words));
    }

    private void applyLines(Map<String, String> copy) throws IOException {
        for (String line : lines()) {
            BsonDocument event = Documents.parse(line);
            if (event.getString("operation").getValue().equals("drop")) {
                copy.clear();
            } else {
                copy.compute(
                        Documents.key(event.get("id")),
                        (key, old) -> event.get("document") instanceof BsonDocument now ? Documents.json(now) : null);
            }
        }
    }

    @Test
    void killedAtRandomUnderConstantWritesItsEventsRebuildTheCollection() throws Exception {
        set("followers.orders.oplogUpdateIntervalMinutes=0.0002", "followers.orders.queue=50");
        it.orders.insertMany(IntStream.range(0, 4000).mapToObj(FollowIT::key).toList());
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> write(writing));
        Map<String, String> copy = new HashMap<>();
        Random random = new Random(7);
        try {
            for (int killsAfterExport = 0; killsAfterExport < 3; ) {
                Process follower = start("follow");
                boolean exported = Files.exists(it.file) && it.saved().exported();
                long bytes = 1L + random.nextInt(exported ? 10_000 : 250_000);
                await().atMost(Duration.ofMinutes(2))
                        .pollInterval(Duration.ofMillis(5))
                        .failFast(() ->
                                assertThat(follower.isAlive()).as(text("err")).isTrue())
                        .until(() -> Files.size(folder.resolve("out")) >= bytes);
                follower.destroyForcibly().waitFor();
                applyLines(copy);
                killsAfterExport += exported ? 1 : 0;
            }
        } finally {
            writing.set(false);
            writer.join();
        }
        it.orders.insertOne(new BsonDocument("_id", new BsonString("the end")));
        Process last = start("follow");
        awaitText(last, "out", "the end");
        last.destroy();

        ended(last).succeeded();
        applyLines(copy);
        assertThat(copy).isEqualTo(Replica.contents(it.orders));
    }

    private static BsonDocument key(int n) {
        return n % 2 == 0 ? id(n) : new BsonDocument("_id", new BsonString("k" + n));
    }

    private void write(AtomicBoolean writing) {
        Random random = new Random(11);
        for (int n = 0; writing.get(); n++) {
            BsonDocument key = key(random.nextInt(5000));
            switch (random.nextInt(4)) {
                case 0 -> it.orders.deleteOne(key);
                case 1 ->
                    it.orders.replaceOne(
                            key, new BsonDocument("n", new BsonInt32(n)), new ReplaceOptions().upsert(true));
                default ->
                    it.orders.updateOne(
                            key, BsonDocument.parse("{$push: {seen: {$numberLong: '" + n + "'}}, $unset: {n: 1}}"));
            }
        }
    }

    @Test
    void printsOnlyEventsAndStopsWhenNobodyReadsThem() throws Exception {
        it.database.runCommand(Document.parse("{createUser: 'ann', pwd: 'hunter2/@', roles: ['read']}"));
        set("databases.shop.user=ann", "databases.shop.password=hunter2/@");
        it.insert(1);
        command("check").succeeded().says("Checking follower orders", "Ready for a first start");
        Process piped = java(Redirect.PIPE, "-jar", JAR, "follow", "orders");
        try (BufferedReader out = piped.inputReader(UTF_8)) {
            assertThat(out.readLine())
                    .isEqualTo(
                            "{\"operation\": \"export\", \"id\": 1, \"document\": {\"_id\": 1}, \"collection\": \"orders\"}");
            command("follow").failed(1, "Another follower is using");
        }
        it.update(1, "{$set: {name: 'é\\n${body}'}}");
        ended(piped).failed(1, "Standard output is closed");
        command("status").failed(1, "Follower orders: at 20", "Standard output is closed");

        Process run = start("run");
        awaitText(run, "out", "update");
        it.orders.drop();
        awaitText(run, "out", "drop");
        run.destroy();

        assertThat(ended(run).succeeded().says("Stopped.").output()).doesNotContain("hunter2", "INFO", "MongoClient");
        assertThat(lines())
                .containsExactly(
                        "{\"operation\": \"update\", \"id\": 1, \"document\": {\"_id\": 1, \"name\": \"é\\n${body}\"}, \"set\": {\"name\": \"é\\n${body}\"},"
                                + " \"removed\": [], \"truncated\": {}, \"collection\": \"orders\"}",
                        "{\"operation\": \"drop\", \"id\": null, \"document\": null, \"collection\": \"orders\"}");
        command("status", "--json").succeeded().says("\"followers\":[{\"name\":\"orders\",\"position\":\"20");
        Replica after = new Replica();
        try (Follower ignored = it.run(after)) {
            it.awaitSame(after, 2);
        }
        assertThat(after.calls).containsExactly("insert 2");
    }

    @Test
    void aFailingStepLosesNothingAndTheExampleRouteWritesAFile() throws Exception {
        it.run(it.config(new Replica())).close();
        it.insert(1, 2);
        FileUtils.copyDirectory(
                Path.of("examples/follower/routes").toFile(),
                folder.resolve("routes").toFile());
        Path inTheWay = Files.createFile(folder.resolve("audit"));
        ended(start("follow")).failed(1, "could not be delivered in 6 attempts", "audit");

        Files.delete(inTheWay);
        Process follower = start("follow");
        awaitText(follower, "audit/follower-orders.jsonl", "\"id\": 2");
        follower.destroy();

        ended(follower).succeeded();
        assertThat(text("audit/follower-orders.jsonl").lines()).hasSize(2).allMatch(line -> line.contains("insert"));
        assertThat(text("out")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"follow", "run"})
    void anErrorEndsTheCommandAndLosesNoEvent(String command) throws Exception {
        it.run(it.config(new Replica())).close();
        it.insert(1, 2);
        FailingStep.install(folder, "follow.yaml", "print");

        ended(start(command)).failed(1, FailingStep.ERROR);

        Files.delete(folder.resolve("routes/follow.yaml"));
        Process follower = start("follow");
        awaitText(follower, "out", "\"id\": 2");
        assertThat(text("out")).contains("\"id\": 1");
    }

    @Test
    void documentsOf15MegabytesAndEventsOfTwiceThatGoThrough() throws Exception {
        int size = 15 << 20;
        for (int id = 1; id <= 3; id++) {
            it.orders.insertOne(id(id).append("body", new BsonString("a".repeat(size))));
        }
        it.run(new Replica()).close();
        it.orders.updateOne(id(1), new Document("$set", new Document("body", "b".repeat(size))));
        it.orders.updateOne(id(2), new Document("$set", new Document("body", "d".repeat(size))));
        it.orders.insertOne(id(4).append("body", new BsonString("c".repeat(size))));
        it.orders.deleteOne(id(3));
        Process follower = start("follow");
        eventually(() -> assertThat(!follower.isAlive() || Files.size(folder.resolve("out")) > 6L * size)
                .isTrue());
        awaitText(follower, "out", "delete");
        follower.destroy();

        ended(follower).succeeded();
        assertThat(lines().stream().map(line -> StringUtils.substringBetween(line, ": \"", "\"")))
                .containsExactly("export", "export", "export", "update", "update", "insert", "delete");
        Map<String, String> copy = new HashMap<>();
        applyLines(copy);
        assertThat(copy.equals(Replica.contents(it.orders))).isTrue();
    }

    @Test
    void theExampleFollowerRuns() throws Exception {
        it.insert(1);
        Process example = java(
                Redirect.to(folder.resolve("out").toFile()),
                "-cp",
                JAR,
                Path.of("examples/follower/PrintOrders.java").toAbsolutePath().toString(),
                it.url);
        awaitText(example, "out", "found");
        it.update(1, "{$set: {paid: true}}");
        awaitText(example, "out", "changed");

        assertThat(lines()).containsExactly("found {\"_id\": 1}", "changed {\"paid\": true}");
    }
}
