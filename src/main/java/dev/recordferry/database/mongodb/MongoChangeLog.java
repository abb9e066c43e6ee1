package dev.recordferry.database.mongodb;

import com.mongodb.MongoException;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.model.runtime.Report;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Reads changed keys from one change stream on the database. A position is the cluster time up to which all was read.
 * The server keeps nothing for a reader, so concurrent exporters need no lock, and there is nothing to advance or
 * release.
 */
final class MongoChangeLog implements ChangeLog {
    private static final String NAME = "change stream";
    private static final int HISTORY_LOST = 286;

    private final DatabaseSettings settings;
    private @Nullable Position from;

    /** The UUID of each collection at the last export. */
    private Map<TableName, String> uuids = Map.of();

    MongoChangeLog(DatabaseSettings settings) {
        this.settings = settings;
    }

    /** One of the optimes in a replica set member's reply to {@code hello}. */
    static Optional<BsonTimestamp> opTime(BsonDocument hello, String which) {
        BsonDocument lastWrite = hello.getDocument("lastWrite", new BsonDocument());
        return Optional.ofNullable(lastWrite.get(which))
                .map(time -> time.asDocument().getTimestamp("ts"));
    }

    @Override
    public void prepare(
            @Nullable Position last,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> lastMarks,
            @Nullable String lastVersions,
            Report report) {
        from = last;
        uuids = lastMarks;
    }

    @Override
    public Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> lastMarks) {
        Map<TableName, Coverage> coverage = new HashMap<>();
        for (Table table : tables) {
            CollectionInfo info = ((MongoSnapshot) snapshot).info(table.name());
            boolean same = info.uuid().equals(lastMarks.getOrDefault(table.name(), info.uuid()));
            coverage.put(
                    table.name(),
                    info.options().containsKey("capped")
                            ? Coverage.scanReason("it is capped, and a scan keeps its order")
                            : new Coverage(info.uuid(), same ? null : "it was dropped or renamed"));
        }
        return coverage;
    }

    /** Reads up to the snapshot's time, which no fetch is older than. The next run sends later changes again. */
    @Override
    public Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks) {
        // Here the log is parsed in this process, and it may be long.
        JitPolicy.expect(Long.MAX_VALUE);
        MongoSnapshot source = (MongoSnapshot) snapshot;
        BsonTimestamp until = source.time().orElseThrow(this::noReplicaSet);
        Map<String, KeySink> followed = new HashMap<>();
        sinks.forEach((table, sink) -> {
            if (from != null && uuids.containsKey(table.name())) {
                followed.put(table.name().name(), sink);
            } else {
                sink.requireScan();
            }
        });
        if (from != null && !followed.isEmpty()) {
            BsonTimestamp last = requireInOplog(from, source.hello);
            if (last.compareTo(until) >= 0) {
                // A new primary's majority commit point may still be behind.
                return from;
            }
            follow(source.mongo, last, until, followed);
        }
        return new Position(NAME, until.getTime() + ":" + until.getInc());
    }

    private void follow(Connections mongo, BsonTimestamp last, BsonTimestamp until, Map<String, KeySink> sinks) {
        try (MongoChangeStreamCursor<RawBsonDocument> events = open(mongo, last, sinks.keySet())) {
            while (true) {
                RawBsonDocument event = events.tryNext();
                if (event == null) {
                    BsonDocument token = events.getResumeToken();
                    if (token != null && reached(token, until)) {
                        return;
                    }
                } else if (event.getTimestamp("clusterTime").compareTo(until) > 0 || !addKey(event, sinks)) {
                    return;
                }
            }
        } catch (MongoException e) {
            throw explain(mongo, e);
        }
    }

    @SuppressWarnings("unchecked") // withDocumentClass forgets the kind of cursor in its signature only.
    private static MongoChangeStreamCursor<RawBsonDocument> open(
            Connections mongo, BsonTimestamp last, Set<String> names) {
        return (MongoChangeStreamCursor<RawBsonDocument>) mongo.database()
                .watch(List.of(
                        Aggregates.match(Filters.or(
                                Filters.in("ns.coll", names),
                                Filters.in("to.coll", names),
                                Filters.in("operationType", "dropDatabase", "invalidate"))),
                        Aggregates.project(Projections.include("clusterTime", "ns", "to", "documentKey"))))
                .startAtOperationTime(new BsonTimestamp(last.getValue() + 1))
                .maxAwaitTime(10, TimeUnit.MILLISECONDS)
                .batchSize(10_000)
                .withDocumentClass(RawBsonDocument.class)
                .cursor();
    }

    /** An empty batch does not prove that the stream has caught up. Its token does: a type byte, then the time. */
    private static boolean reached(BsonDocument token, BsonTimestamp until) {
        long time = HexFormat.fromHexDigitsToLong(token.getString("_data").getValue(), 2, 18);
        return new BsonTimestamp(time).compareTo(until) >= 0;
    }

    /** Returns false if the database was dropped, which ends the stream. */
    private static boolean addKey(RawBsonDocument event, Map<String, KeySink> sinks) {
        String collection = collection(event, "ns");
        if (collection.isEmpty()) {
            sinks.values().forEach(KeySink::requireScan);
            return false;
        }
        BsonValue key = event.get("documentKey");
        KeySink sink = sinks.get(collection);
        if (key == null || sink == null) {
            Stream.of(collection, collection(event, "to"))
                    .flatMap(name -> Stream.ofNullable(sinks.get(name)))
                    .forEach(KeySink::requireScan);
            return true;
        }
        try {
            byte[] line = Documents.line(key.asDocument());
            sink.add(Arrays.copyOf(line, Lines.fieldEnd(line, 0)));
        } catch (Documents.Malformed unsupportedId) {
            sink.requireScan();
        }
        return true;
    }

    private static String collection(RawBsonDocument event, String field) {
        return event.getDocument(field, new BsonDocument())
                .getString("coll", new BsonString(""))
                .getValue();
    }

    @Override
    public void check(@Nullable Position last, List<Table> tables, Report report) {
        try (Connections mongo = Connections.source(settings)) {
            BsonDocument hello = mongo.call(mongo::hello);
            BsonTimestamp now = opTime(hello, "majorityOpTime").orElseThrow(this::noReplicaSet);
            try (var events = open(mongo, last == null ? now : requireInOplog(last, hello), Set.of())) {
                events.tryNext();
            } catch (MongoException e) {
                throw explain(mongo, e);
            }
        }
    }

    private BsonTimestamp requireInOplog(Position position, BsonDocument hello) {
        String[] parts = position.at().split(":", 2);
        BsonTimestamp last = new BsonTimestamp(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
        if (opTime(hello, "opTime").orElseThrow().compareTo(last) < 0) {
            throw lost("ends before the place where the last export left off, as after a restore", "");
        }
        return last;
    }

    private FerryException explain(Connections mongo, MongoException e) {
        String what = "no longer goes back to where the last export left off";
        return e.getCode() == HISTORY_LOST ? lost(what, " Export more often, or enlarge the oplog.") : mongo.explain(e);
    }

    private FerryException lost(String what, String prevention) {
        return new FerryException(
                "The oplog of " + settings.describe() + " " + what,
                "Run `export --full` once, which scans; targets need no resync." + prevention);
    }

    private FerryException noReplicaSet() {
        return new FerryException(
                "The database " + settings.describe() + " is not a replica set, so it has no change stream",
                "Use capture=scan, or start the server with --replSet and run rs.initiate().");
    }

    @Override
    public void close() {}
}
