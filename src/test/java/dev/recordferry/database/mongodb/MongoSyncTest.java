package dev.recordferry.database.mongodb;

import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;

/** From a replica set to a second, standalone server. */
abstract class MongoSyncTest extends SyncTest {
    MongoDb from;
    MongoDb to;

    @Override
    protected Sync newSync(Path folder) {
        from = MongoDb.onReplicaSet();
        to = MongoDb.onStandalone();
        return new Sync(from, to, folder);
    }

    static String uniqueIndex(String collection, String field) {
        return "{createIndexes: '%s', indexes: [{name: 'one_%2$s', key: {%2$s: 1}, unique: true}]}"
                .formatted(collection, field);
    }
}
