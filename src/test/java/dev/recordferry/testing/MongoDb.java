package dev.recordferry.testing;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.InsertManyOptions;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** A throw-away MongoDB database, which tests read and write with the plain driver. */
public final class MongoDb extends TestDatabase {
    private static MongoServer standalone;

    public final MongoServer server;
    public final MongoDatabase database;

    public MongoDb(MongoServer server) {
        this(server, server.newDatabase());
    }

    public MongoDb(MongoServer server, MongoDatabase database) {
        this.server = server;
        this.database = database;
    }

    public static MongoDb onReplicaSet() {
        return new MongoDb(MongoServer.shared());
    }

    /** On a second server, started once for all tests of a JVM. */
    public static synchronized MongoDb onStandalone() {
        if (standalone == null) {
            standalone = MongoServer.start();
        }
        return new MongoDb(standalone);
    }

    /** A sync between two databases of the standalone server. */
    public static Sync standaloneSync(Path folder) {
        return new Sync(onStandalone(), onStandalone(), folder);
    }

    public MongoCollection<RawBsonDocument> collection(String name) {
        return database.getCollection(name, RawBsonDocument.class);
    }

    public void insert(String collection, String... documents) {
        collection(collection)
                .insertMany(
                        Stream.of(documents).map(RawBsonDocument::parse).toList(),
                        new InsertManyOptions().bypassDocumentValidation(true));
    }

    /** Sets fields of the document whose {@code _id} is this JSON. */
    public void set(String collection, Object id, String fields) {
        assertThat(collection(collection)
                        .updateOne(Document.parse("{_id: " + id + "}"), Document.parse("{$set: " + fields + "}"))
                        .getMatchedCount())
                .isOne();
    }

    public void delete(String collection, String query) {
        collection(collection).deleteMany(Document.parse(query));
    }

    /** One command, as JSON. */
    @Override
    public void run(String command) {
        database.runCommand(BsonDocument.parse(command));
    }

    /** A collection's documents as JSON without quotes, in the order of their ids. */
    @Override
    public List<String> rows(String collection) {
        return collection(collection)
                .find()
                .sort(new Document("_id", 1))
                .map(document -> document.toJson().replace("\"", ""))
                .into(new ArrayList<>());
    }

    @Override
    public Map<String, String> readers() {
        return database.listCollections().filter(new Document("type", "collection")).into(new ArrayList<>()).stream()
                .map(listed -> listed.getString("name"))
                .filter(name -> !name.matches("recordferry_.*|system\\..*"))
                .collect(toMap(name -> name, name -> name));
    }

    /** Each document as its bytes, or a digest of them if they are many. */
    @Override
    Map<String, List<String>> content(Map<String, String> readers) {
        Map<String, List<String>> content = new TreeMap<>();
        for (String name : readers.keySet()) {
            List<String> documents =
                    collection(name).find().map(MongoDb::exactly).into(new ArrayList<>());
            content.put(name, documents.stream().sorted().toList());
        }
        return content;
    }

    public static String exactly(RawBsonDocument document) {
        ByteBuffer buffer = document.getByteBuffer().asNIO();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes.length > 10_000
                ? UUID.nameUUIDFromBytes(bytes).toString()
                : HexFormat.of().formatHex(bytes);
    }

    @Override
    public String url() {
        return server.url(database);
    }

    @Override
    public String user() {
        return null;
    }

    @Override
    public String password() {
        return null;
    }

    @Override
    public Connection connect() throws SQLException {
        throw new SQLException("MongoDB speaks no SQL");
    }

    /** It goes with its server: dropping it would take longer than most tests. */
    @Override
    public void close() {}
}
