package dev.recordferry.database.mongodb;

import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import dev.recordferry.database.Ledger;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonInvalidOperationException;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;

/** One document for each importer. It also holds the lease, so that only the lease's holder can write it. */
final class MongoLedger implements Ledger {
    static final TableName COLLECTION = new TableName("", "recordferry_ledger");
    static final int FORMAT = 1;

    private final Connections mongo;
    private final String importer;
    private final ImporterLock lease;

    /** The uncommitted updates by field, since one update may not name a field twice. */
    private final Map<String, Bson> pending = new HashMap<>();

    MongoLedger(Connections mongo, String importer, ImporterLock lease) {
        this.mongo = mongo;
        this.importer = importer;
        this.lease = lease;
    }

    static Optional<BsonDocument> find(Connections mongo, String importer) {
        var found = mongo.collection(COLLECTION).find(Queries.withId(new BsonString(importer)));
        return Optional.ofNullable(mongo.call(COLLECTION, found::first));
    }

    static Contents contents(Connections mongo, Optional<BsonDocument> stored) {
        try {
            if (stored.isPresent() && stored.get().getNumber("format").intValue() > FORMAT) {
                throw new FerryException("A newer RecordFerry has written the target's ledger", "Upgrade this one.");
            }
            return new Contents(
                    stored.filter(found -> found.containsKey("run"))
                            .map(found -> new Entry(
                                    text(found, "stream"),
                                    found.getNumber("run").longValue(),
                                    instant(found, "importedAt"),
                                    text(found, "details"))),
                    stored.filter(found -> found.containsKey("failure"))
                            .map(found -> new Failure(instant(found, "failedAt"), text(found, "failure"))));
        } catch (BsonInvalidOperationException damaged) {
            throw new FerryException(
                    "This importer's document in recordferry_ledger of " + mongo.describe() + " is damaged",
                    "Delete that document, and run `import --resync --adopt`.",
                    damaged);
        }
    }

    private static String text(BsonDocument stored, String field) {
        return stored.getString(field).getValue();
    }

    private static Instant instant(BsonDocument stored, String field) {
        return Instant.ofEpochMilli(stored.getDateTime(field).getValue());
    }

    /** Waits for the lease, if the importer already has a ledger document. */
    @Override
    public Contents read() {
        Optional<BsonDocument> stored = find(mongo, importer);
        Contents contents = contents(mongo, stored);
        return stored.isPresent() && lease.acquire() ? contents(mongo, find(mongo, importer)) : contents;
    }

    @Override
    public Map<String, String> others() {
        Map<String, String> details = new HashMap<>();
        Bson withDetails = Filters.and(Filters.type("_id", BsonType.STRING), Filters.type("details", BsonType.STRING));
        mongo.query(COLLECTION, ledger -> ledger.find(withDetails).into(new ArrayList<RawBsonDocument>()))
                .forEach(found -> details.put(text(found, "_id"), text(found, "details")));
        details.remove(importer);
        return details;
    }

    @Override
    public String renameStatement(String other) {
        return "db.%1$s.replaceOne(%2$s, {...db.%1$s.findOneAndDelete(%3$s), ...%2$s}, {upsert: true})"
                .formatted(COLLECTION.name(), id(importer), id(other));
    }

    @Override
    public String deleteStatement(String other) {
        return "db.%s.deleteOne(%s)".formatted(COLLECTION.name(), id(other));
    }

    private static String id(String name) {
        return new BsonDocument("_id", new BsonString(name)).toJson();
    }

    @Override
    public void write(Entry entry) {
        pending.put(
                "entry",
                Updates.combine(
                        Updates.set("stream", entry.stream()),
                        Updates.set("run", entry.run()),
                        Updates.set("importedAt", entry.importedAt()),
                        Updates.set("details", entry.details())));
        clearFailure();
    }

    @Override
    public void clearFailure() {
        pending.put("failure", Updates.unset("failure"));
        pending.put("failedAt", Updates.unset("failedAt"));
    }

    @Override
    public void write(Failure failure) {
        pending.put("failure", Updates.set("failure", failure.message()));
        pending.put("failedAt", Updates.set("failedAt", failure.at()));
    }

    void commit() {
        if (!pending.isEmpty()) {
            lease.acquire();
            lease.update(Updates.combine(List.copyOf(pending.values())));
        }
        pending.clear();
    }

    void rollback() {
        pending.clear();
    }
}
