package dev.recordferry.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.bson.Document;

/** A real {@code mongod} on loopback. Where none is installed, its tests are left out. */
public final class MongoServer implements AutoCloseable {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static MongoServer shared;

    private final Path folder;
    private final int port;
    private final List<String> options;
    private final MongoClient client;
    private Process server;

    private MongoServer(List<String> options) throws IOException {
        this.options = options;
        folder = Files.createTempDirectory("mongod");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        client = MongoClients.create("mongodb://" + host() + "/?directConnection=true&heartbeatFrequencyMS=500");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        launch();
    }

    /** A replica set of one member, started once for all tests of a JVM. */
    public static synchronized MongoServer shared() {
        if (shared == null) {
            shared = replicaSet();
        }
        return shared;
    }

    /** A replica set of one member, for one test alone. */
    public static MongoServer replicaSet(String... options) {
        MongoServer server = start(ArrayUtils.addAll(options, "--replSet", "test"));
        server.admin(new Document(
                "replSetInitiate",
                new Document("_id", "test")
                        .append("members", List.of(new Document("_id", 0).append("host", server.host())))));
        server.awaitPrimary();
        return server;
    }

    /** A server with these options: with none, a standalone one. */
    public static MongoServer start(String... options) {
        Installed.assume("mongod");
        try {
            return new MongoServer(List.of(options));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String host() {
        return "127.0.0.1:" + port;
    }

    public String url(MongoDatabase database) {
        return "mongodb://" + host() + "/" + database.getName();
    }

    public MongoClient client() {
        return client;
    }

    public MongoDatabase newDatabase() {
        return client.getDatabase("db" + DATABASES.incrementAndGet());
    }

    public Document admin(Document command) {
        return client.getDatabase("admin").runCommand(command);
    }

    public void awaitPrimary() {
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> admin(new Document("hello", 1)).getBoolean("isWritablePrimary"));
    }

    /** Adds a server that was started with {@code --replSet test} to this one's set, and has it elected. */
    public void handOverTo(MongoServer other) {
        Document config = admin(new Document("replSetGetConfig", 1)).get("config", Document.class);
        config.getList("members", Document.class)
                .add(new Document("_id", 1).append("host", other.host()).append("priority", 1));
        config.put("version", config.getInteger("version") + 1);
        admin(new Document("replSetReconfig", config));
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptions()
                .until(() -> other.admin(new Document("replSetStepUp", 1)) != null);
        other.awaitPrimary();
    }

    public void kill() {
        server.destroyForcibly().onExit().join();
    }

    /** Starts it, or after {@link #kill} starts it again on the same data and port. */
    public void launch() throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Installed.program("mongod").orElseThrow().toString(),
                "--dbpath=" + folder,
                "--port=" + port,
                "--bind_ip=127.0.0.1",
                "--nounixsocket",
                "--wiredTigerCacheSizeGB=1",
                "--setParameter=diagnosticDataCollectionEnabled=false",
                "--setParameter=enableTestCommands=1"));
        command.addAll(options);
        server = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        await().atMost(Duration.ofMinutes(2))
                .failFast(() -> assertThat(server.isAlive())
                        .as(() -> Sync.text(folder.resolve("log")))
                        .isTrue())
                .ignoreExceptions()
                .until(() -> admin(new Document("ping", 1)) != null);
    }

    @Override
    public void close() {
        client.close();
        kill();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
