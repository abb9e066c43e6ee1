package dev.recordferry.database.bson;

import com.mongodb.ReadPreference;
import com.mongodb.client.MongoDatabase;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.Document;

/** Identifies a MongoDB replica set. */
public final class ReplicaSet {
    private ReplicaSet() {}

    /**
     * The id that a set is given when it is initiated, if the server shows it. It is in the set's configuration, which
     * the role {@code read} may not see, and in the replication metadata of a reply.
     */
    public static Optional<String> id(MongoDatabase database) {
        Document ping = new Document("ping", 1).append("$replData", 1);
        BsonDocument reply = database.runCommand(ping, ReadPreference.primaryPreferred(), BsonDocument.class);
        BsonDocument metadata = reply.getDocument("$replData", new BsonDocument());
        return Optional.ofNullable(metadata.get("replicaSetId")).map(Documents::key);
    }
}
