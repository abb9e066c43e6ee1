package dev.recordferry.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.FerryException;
import java.net.URLEncoder;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A collection and the way to its servers. As text it shows no credentials. */
record Address(ConnectionString url, MongoNamespace namespace) {
    /** Part of a password with a bare slash would be taken for a host or a database, and be shown. */
    private static final Pattern AT_IN_PATH = Pattern.compile("[^/]*+//[^/]*+/(?:[^?@]*+@|[^?]*+\\?[^=@]*+@)");

    private static final Pattern PARTS = Pattern.compile("(?s)([^/]*+//)(?:([^:/@]*+)(?::([^/@]*+))?@)?(.*)");

    static Address of(String connectionString, @Nullable String database, String collection) {
        ConnectionString url = parse(connectionString.strip());
        String name = database != null ? database : url.getDatabase();
        if (name == null) {
            throw new SettingsException(
                    "The connection string names no database. Put one after the hosts, as in mongodb://host:27017/shop, or set mongoDatabase (mongo.database).");
        }
        try {
            return new Address(url, new MongoNamespace(name, collection));
        } catch (IllegalArgumentException e) {
            throw new SettingsException(
                    "MongoDB allows no empty name, and none of / \\ . \" or a space in a database's. Correct the follower's database or collection.");
        }
    }

    private static ConnectionString parse(String text) {
        // Never with the driver's own complaint, which quotes the text.
        SettingsException malformed = new SettingsException(
                "The MongoDB connection string cannot be read. Write it as mongodb://user:password@host:27017/database?option=value,"
                        + " with any of : / ? @ % in the user and the password percent-encoded, and check its options.");
        if (AT_IN_PATH.matcher(text).lookingAt()) {
            throw malformed;
        }
        try {
            return new ConnectionString(text);
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            throw malformed;
        } catch (MongoException e) {
            throw new FerryException(
                    "Cannot look up the host of the mongodb+srv connection string. Check its name, and the DNS.");
        }
    }

    /** The URL with the keys {@code user} and {@code password} in it, so that its options apply to them as well. */
    static String withCredentials(DatabaseSettings database) {
        String url = database.url().value();
        Matcher parts = PARTS.matcher(url);
        if (!parts.matches()) {
            return url;
        }
        String user = database.user() != null ? encode(database.user()) : parts.group(2);
        String password =
                database.password() != null ? encode(database.password().value()) : parts.group(3);
        return user == null
                ? url
                : parts.group(1) + user + (password == null ? "" : ":" + password) + "@" + parts.group(4);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Reads only what a majority has, from the primary: nothing that an election could take back, and nothing stale. */
    MongoClient connect() {
        return MongoClients.create(MongoClientSettings.builder()
                .applicationName("RecordFerry follower")
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(10, TimeUnit.SECONDS))
                .applyConnectionString(url)
                .readPreference(ReadPreference.primary())
                .readConcern(ReadConcern.MAJORITY)
                .build());
    }

    @Override
    public String toString() {
        return namespace + " on " + String.join(",", url.getHosts());
    }
}
