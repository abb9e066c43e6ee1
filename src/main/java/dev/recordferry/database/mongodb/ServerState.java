package dev.recordferry.database.mongodb;

import dev.recordferry.database.ServerAddresses;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.bson.ReplicaSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * The server's identity and replication state, as any user can read them.
 *
 * @param replayedUntil null unless a secondary answered. A primary writes at least every ten seconds, even when idle.
 */
record ServerState(
        String identity,
        ServerIdentity serverIdentity,
        @Nullable Instant replayedUntil) {
    /** Enough collections to recognise a database after some were dropped. */
    private static final int COLLECTIONS = 8;

    static ServerState read(Connections mongo, BsonDocument hello, Collection<CollectionInfo> collections) {
        String database = "/" + mongo.database().getName();
        boolean member = hello.containsKey("setName");
        Optional<String> setId = member ? ReplicaSet.id(mongo.database()) : Optional.empty();
        // Unrelated servers may share an address or a set's name, so the lineage decides whether a target is the
        // source.
        String identity =
                setId.orElseGet(() -> member ? hello.getString("setName").getValue() : String.join(",", mongo.hosts()))
                        + database;
        List<String> process = Stream.ofNullable(
                        hello.getDocument("topologyVersion", new BsonDocument()).get("processId"))
                .map(id -> id.asObjectId().getValue().toHexString())
                .toList();
        List<String> lineage = new ArrayList<>(process);
        setId.ifPresent(lineage::add);
        collections.stream()
                .map(CollectionInfo::uuid)
                .filter(uuid -> !uuid.isEmpty())
                .limit(COLLECTIONS)
                .forEach(lineage::add);
        List<String> server = new ArrayList<>(process);
        mongo.hosts()
                .forEach(host -> server.add(ServerAddresses.absolute(host.contains(":") ? host : host + ":27017")));
        hello.getArray("hosts", new BsonArray())
                .forEach(host ->
                        server.add(ServerAddresses.absolute(host.asString().getValue())));
        boolean secondary = member && !hello.getBoolean("isWritablePrimary").getValue();
        var committed = MongoChangeLog.opTime(hello, "majorityOpTime");
        ServerIdentity serverIdentity = new ServerIdentity.Builder(identity)
                .lineage(lineage.stream().map(entry -> entry + database).toList())
                .server(server)
                .replica(secondary, List.of())
                .position(committed
                        .map(time -> Map.of("majorityOpTime", time.getValue()))
                        .orElse(Map.of()))
                .build();
        return new ServerState(
                identity,
                serverIdentity,
                committed
                        .filter(time -> secondary)
                        .map(time -> Instant.ofEpochSecond(Integer.toUnsignedLong(time.getTime())))
                        .orElse(null));
    }
}
