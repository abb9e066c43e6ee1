package dev.recordferry.database.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Sync;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MongoLogTest extends CollectionsContract {
    @BeforeEach
    void useTheLog() {
        sync.exporter("capture", "log");
    }

    @Test
    void onlyWhatTheStreamNamesIsFetched() {
        from.insert("c", "{_id: 1}", "{_id: 2}");
        sync.ferry();
        from.insert("c", "{_id: 3}");
        from.delete("c", "{_id: 3}");
        try (var session = from.server.client().startSession()) {
            session.startTransaction();
            from.collection("c").insertOne(session, RawBsonDocument.parse("{_id: 4}"));
            from.collection("c").insertOne(session, RawBsonDocument.parse("{_id: 5}"));
            sync.export();
            // A scan would not know of a document that came and went.
            assertThat(sync.sent()).containsExactly("{\"_id\":\"3\"}");
            session.commitTransaction();
        }

        sync.ferryAndCompare().says("c 2 inserted");
        sync.command("check").succeeded().says("key _id; log");
    }

    @Test
    void thePositionMovesWhileTheCollectionsAreQuiet() {
        from.insert("c", "{_id: 1}");
        sync.exporter("includedTypes", "c").export();
        String before = position();
        from.insert("other", "{_id: 1}");

        sync.export().says("No changes");

        assertThat(position()).isNotEqualTo(before);
    }

    private String position() {
        return BsonDocument.parse(Sync.text(sync.prefix().resolve("heartbeat.json")))
                .getString("logAt")
                .getValue();
    }
}
