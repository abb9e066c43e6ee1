package dev.recordferry.follow.source;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoNamespace;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import dev.recordferry.config.FollowerSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.MongoUrl;
import dev.recordferry.database.bson.WatchedMongoClient;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A collection and the connection string of its servers. {@link #toString} shows no credentials. */
public record CollectionAddress(ConnectionString url, MongoNamespace namespace) {
    public static CollectionAddress of(FollowerSettings settings) {
        return of(MongoUrl.withCredentials(settings.database()), null, settings.collection());
    }

    public static CollectionAddress of(String connectionString, @Nullable String database, String collection) {
        ConnectionString url = MongoUrl.parse(connectionString.strip())
                .orElseThrow(() -> new SettingsException(
                        "The MongoDB connection string cannot be read",
                        "Write it as mongodb://user:password@host:27017/database?option=value, with any of : / ? @ %"
                                + " in the user and the password percent-encoded, and check its options."));
        String name = database != null ? database : url.getDatabase();
        if (name == null) {
            throw new SettingsException(
                    "The connection string names no database",
                    "Put one after the hosts, as in mongodb://host:27017/shop, or set mongoDatabase (mongo.database).");
        }
        try {
            return new CollectionAddress(url, new MongoNamespace(name, collection));
        } catch (IllegalArgumentException e) {
            throw new SettingsException(
                    "MongoDB allows no empty name, and none of / \\ . \" or a space in a database's name",
                    "Correct the follower's database or collection.");
        }
    }

    /** Reads majority-committed data from the primary: nothing that a failover could roll back, and nothing stale. */
    MongoClient connect() {
        return WatchedMongoClient.create(
                MongoClientSettings.builder()
                        .applicationName("RecordFerry follower")
                        .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(10, TimeUnit.SECONDS))
                        .applyConnectionString(url)
                        .readPreference(ReadPreference.primary())
                        .readConcern(ReadConcern.MAJORITY)
                        .build(),
                toString());
    }

    @Override
    public String toString() {
        return namespace + " (mongodb://" + String.join(",", url.getHosts()) + ")";
    }
}
