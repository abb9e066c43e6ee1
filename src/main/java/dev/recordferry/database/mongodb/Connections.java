package dev.recordferry.database.mongodb;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.bson.MongoUrl;
import dev.recordferry.database.bson.WatchedMongoClient;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** The client of one database, and the conversion of its errors to messages for the user. */
record Connections(
        DatabaseSettings settings, boolean source, List<String> hosts, MongoClient client, MongoDatabase database)
        implements AutoCloseable {
    static final int UNAUTHORIZED = 13;

    /** A cursor's collection was dropped or renamed, a cap overwrote its position, or the primary stepped down. */
    private static final Set<Integer> CURSOR_LOST = Set.of(26, 43, 136, 175, 237, 11602, 13435, 13436);

    /** Its failures never quote the server's message, which may contain values. */
    static Connections source(DatabaseSettings settings) {
        return open(settings, true);
    }

    static Connections target(DatabaseSettings settings) {
        return open(settings, false);
    }

    private static Connections open(DatabaseSettings settings, boolean source) {
        ConnectionString url = MongoUrl.parse(MongoUrl.withCredentials(settings))
                .filter(parsed -> parsed.getDatabase() != null && parsed.getCollection() == null)
                .orElseThrow(() -> new SettingsException(
                        "recordferry.databases." + settings.name() + ".url must name the hosts and one database, as in"
                                + " mongodb://host:27017/shop?authSource=admin",
                        "Give the user and the password in the keys user and password."));
        MongoClientSettings.Builder options = MongoClientSettings.builder()
                .applicationName("RecordFerry")
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(15, TimeUnit.SECONDS))
                .applyConnectionString(url)
                .readConcern(ReadConcern.DEFAULT);
        if (!source) {
            // A failover must not roll back a document that the ledger records as imported.
            options.readPreference(ReadPreference.primary()).writeConcern(WriteConcern.MAJORITY.withJournal(true));
        }
        MongoClient client = WatchedMongoClient.create(options.build(), settings.describe());
        MongoDatabase database = client.getDatabase(requireNonNull(url.getDatabase()));
        return new Connections(settings, source, url.getHosts(), client, database);
    }

    /** Creates the object that will own and close this client. Closes the client if that fails. */
    <T> T transferTo(Function<Connections, T> owner) {
        try {
            return call(() -> owner.apply(this));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    MongoCollection<RawBsonDocument> collection(TableName name) {
        return database.getCollection(name.name(), RawBsonDocument.class);
    }

    String describe() {
        return settings.describe();
    }

    /** The server's reply to {@code hello}. Fails if its version or topology is not supported. */
    BsonDocument hello() {
        BsonDocument hello = command(new Document("hello", 1));
        if (hello.getNumber("maxWireVersion").intValue() < 13) {
            throw new FerryException("The database " + describe() + " is older than MongoDB 5.0", "Upgrade it first.");
        }
        if (new BsonString("isdbgrid").equals(hello.get("msg"))) {
            throw new FerryException(
                    "The database " + describe() + " is a sharded cluster, where an _id need not be unique",
                    "Use a replica set or a standalone server.");
        }
        return hello;
    }

    /** Runs on the primary, if there is one. */
    BsonDocument command(Document command) {
        return database.runCommand(
                command, source ? ReadPreference.primaryPreferred() : ReadPreference.primary(), BsonDocument.class);
    }

    <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (MongoException e) {
            throw explain(e);
        }
    }

    /** Names the collection in a failure that quotes the server. */
    <T> T call(TableName collection, Supplier<T> work) {
        return FerryException.concerning("for the collection " + collection, () -> call(work));
    }

    <T> T query(TableName collection, Function<MongoCollection<RawBsonDocument>, T> query) {
        return call(collection, () -> query.apply(collection(collection)));
    }

    void run(TableName collection, Runnable work) {
        call(collection, () -> {
            work.run();
            return true;
        });
    }

    FerryException explain(MongoException e) {
        if (e instanceof MongoSecurityException) {
            return new FerryException(
                    "The database " + describe() + " refuses the user or the password",
                    "Check them, and if the user is defined in another database, add ?authSource=admin or the like to the URL.");
        }
        if (e instanceof MongoTimeoutException) {
            return new FerryException(unreachable());
        }
        if (e.getCode() == UNAUTHORIZED) {
            return new FerryException(
                    "The user of " + describe() + " lacks a privilege, or none is set",
                    source ? grant("read") : grant("readWrite", "dbAdmin"));
        }
        if (source && CURSOR_LOST.contains(e.getCode())) {
            return new SnapshotLostException(
                    "A collection of " + describe()
                            + " was dropped or renamed while it was read, or its server ended the cursor.",
                    null);
        }
        if (source && e instanceof MongoServerException refusal) {
            return new FerryException(
                    "Reading " + describe() + " failed with the server's error " + e.getCode() + " ("
                            + refusal.getErrorCodeName() + ")",
                    "Its message may contain values, so look it up in the server's log.");
        }
        String message = e instanceof MongoCommandException refusal ? refusal.getErrorMessage() : e.getMessage();
        Problem problem = Problem.of("The database " + describe() + " failed").details(String.valueOf(message));
        String code = e instanceof MongoCommandException refusal
                ? "The server's error is " + e.getCode() + " (" + refusal.getErrorCodeName() + "). "
                : NetworkFailure.of(e)
                        .map(kind -> StringUtils.capitalize(kind.reason()) + ". ")
                        .orElse("");
        return new FerryException(problem.remedy("\n" + code + "Run the command again once that is fixed."), e);
    }

    /** The driver's timeout has no cause, but its description of the servers has each one's failure. */
    private Problem unreachable() {
        Problem problem = Problem.of("Cannot reach " + describe());
        String remedy = "Check its URL, and that the server is running.";
        Throwable failure = client.getClusterDescription().getServerDescriptions().stream()
                .flatMap(server -> Stream.ofNullable(server.getException()))
                .findFirst()
                .orElse(null);
        if (failure == null) {
            return problem.because("it has no primary, or did not answer in time")
                    .remedy(remedy);
        }
        String url = "recordferry.databases." + settings.name() + ".url";
        return NetworkFailure.of(failure)
                .map(kind -> problem.because(kind.reason()).remedy(kind.remedy(url)))
                .orElseGet(() -> problem.remedy(remedy))
                .details(Objects.toString(ExceptionUtils.getRootCause(failure).getMessage(), ""));
    }

    /** The remedy for missing roles. */
    String grant(String... roles) {
        return "In the database that defines the user, run: db.grantRolesToUser(\""
                + requireNonNullElse(settings.user(), "<user>") + "\", "
                + Stream.of(roles)
                        .map(role -> "{role: \"" + role + "\", db: \"" + database.getName() + "\"}")
                        .collect(joining(", ", "[", "])"));
    }

    @Override
    public void close() {
        client.close();
    }
}
