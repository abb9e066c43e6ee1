package dev.recordferry.bench;

import com.mongodb.ConnectionString;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import com.mongodb.client.model.changestream.FullDocument;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.api.Update;
import dev.recordferry.follow.Follower;
import dev.recordferry.follow.FollowerConfig;
import dev.recordferry.model.Wording;
import dev.recordferry.testing.MongoServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** A follower with an idle listener beside a bare driver loop: each a process of its own, timed from the first event of one backlog to its last. */
final class FollowerWork {
    private static final int ROUNDS = 3;
    private static final int STEP = 1000;
    private static final int EVENTS_A_STEP = 1400;

    private FollowerWork() {}

    static void run(Figures figures, double scale) throws IOException {
        Path folder = Files.createTempDirectory("recordferry-bench");
        try (MongoServer server = MongoServer.replicaSet("--oplogSize=4096")) {
            MongoDatabase database = server.newDatabase();
            String url = server.url(database);
            MongoCollection<Document> orders = database.getCollection("orders");
            database.createCollection("orders");
            Path start = folder.resolve("start");
            Follower.run(config(url, start, new FollowerListener() {})).close();
            String token;
            try (var cursor = orders.watch().cursor()) {
                cursor.tryNext();
                token = cursor.getResumeToken().toJson();
            }
            int steps = (int) Math.ceil(6 * scale);
            IntStream.range(0, steps).forEach(step -> write(orders, step * STEP));
            long events = (long) steps * EVENTS_A_STEP;

            List<Double> bare = new ArrayList<>();
            List<Double> follower = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                bare.add(time(BareLoop.class, url, events, token));
                follower.add(time(
                        Idle.class,
                        url,
                        events,
                        Files.copy(start, folder.resolve("round" + round)).toString()));
            }
            figures.ratio(
                    "Follower, " + Wording.count(events, "event"),
                    Figures.median(follower),
                    "a bare driver loop",
                    Figures.median(bare));
            figures.plain(
                    "The follower's rate",
                    String.format(
                            Locale.ROOT,
                            "%s events/s, %.2f × the loop's",
                            Wording.number(Math.round(events / Figures.median(follower))),
                            Figures.median(bare) / Figures.median(follower)));
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    /** A thousand inserts, of which 300 are updated and 100 deleted. */
    private static void write(MongoCollection<Document> orders, int first) {
        orders.insertMany(IntStream.range(first, first + STEP)
                .mapToObj(id -> new Document("_id", id)
                        .append("customer", "customer-" + id % 9973)
                        .append("status", "new")
                        .append("note", "Leave it at the door. ".repeat(8))
                        .append(
                                "items",
                                Collections.nCopies(3, new Document("product", id % 500).append("price", 9.5))))
                .toList());
        orders.updateMany(Filters.gte("_id", first + 700), Updates.set("status", "paid"));
        orders.deleteMany(Filters.gte("_id", first + 900));
    }

    private static double time(Class<?> main, String url, long events, String from) {
        String output = Bench.call(List.of(
                "java",
                "-Xmx128m",
                "-cp",
                Path.of("target/recordferry.jar").toAbsolutePath()
                        + File.pathSeparator
                        + main.getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .getPath(),
                main.getName(),
                url,
                Long.toString(events),
                from));
        double seconds = Long.parseLong(output.substring(output.lastIndexOf('\n') + 1)) / 1e9;
        System.out.printf(Locale.ROOT, "%-44s %7.2f s%n", "follower: " + main.getSimpleName(), seconds);
        return seconds;
    }

    private static FollowerConfig config(String url, Path file, FollowerListener listener) {
        return FollowerConfig.builder()
                .mongoConnectionString(url)
                .mongoCollection("orders")
                .oplogFile(file)
                .listener(listener)
                .build();
    }

    private static final class Stopwatch {
        final CountDownLatch left;
        long nanos;
        private long first;

        Stopwatch(String events) {
            left = new CountDownLatch(Integer.parseInt(events));
        }

        void count() {
            first = first == 0 ? System.nanoTime() : first;
            nanos = left.getCount() == 1 ? System.nanoTime() - first : 0;
            left.countDown();
        }
    }

    /** Leaves the documents undecoded, as the follower does. */
    static final class BareLoop {
        private BareLoop() {}

        public static void main(String[] arguments) {
            long nanos;
            try (MongoClient client = MongoClients.create(arguments[0]);
                    var cursor = client.getDatabase(new ConnectionString(arguments[0]).getDatabase())
                            .getCollection("orders")
                            .watch(RawBsonDocument.class)
                            .fullDocument(FullDocument.UPDATE_LOOKUP)
                            .resumeAfter(BsonDocument.parse(arguments[2]))
                            .cursor()) {
                Stopwatch watch = new Stopwatch(arguments[1]);
                while (watch.left.getCount() > 0) {
                    cursor.next();
                    watch.count();
                }
                nanos = watch.nanos;
            }
            System.out.println(nanos);
        }
    }

    /** Only counts. */
    record Idle(Stopwatch watch) implements FollowerListener {
        public static void main(String[] arguments) throws InterruptedException {
            Stopwatch watch = new Stopwatch(arguments[1]);
            try (Follower follower = Follower.run(config(arguments[0], Path.of(arguments[2]), new Idle(watch)))) {
                while (!watch.left.await(1, TimeUnit.SECONDS)) {
                    follower.await(Duration.ZERO);
                }
            }
            System.out.println(watch.nanos);
        }

        @Override
        public void insert(BsonDocument document) {
            watch.count();
        }

        @Override
        public void update(Update update) {
            watch.count();
        }

        @Override
        public void delete(BsonValue id) {
            watch.count();
        }
    }
}
