package dev.recordferry.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.MongoException;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.config.FollowerSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.MongoUrl;
import dev.recordferry.follow.position.PositionFile;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.follow.source.CollectionAddress;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.MongoErrors;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What a {@link Follower} follows, and how. docs/follower.md lists the options. */
public final class FollowerConfig {
    final CollectionAddress address;
    final FollowerListener listener;
    final boolean initialExport;
    final Path oplogFile;
    final Duration delay;
    final Duration interval;
    final int queue;
    final boolean dryRun;
    final Report report;

    /** An update with a larger description is delivered as a replacement, if its document still exists. */
    final int largestDescription;

    private final @Nullable PositionStore store;

    private FollowerConfig(FollowerConfig other, PositionStore store) {
        this.address = other.address;
        this.listener = other.listener;
        this.initialExport = other.initialExport;
        this.oplogFile = other.oplogFile;
        this.delay = other.delay;
        this.interval = other.interval;
        this.queue = other.queue;
        this.dryRun = other.dryRun;
        this.report = other.report;
        this.largestDescription = other.largestDescription;
        this.store = store;
    }

    private FollowerConfig(Builder builder) {
        address = CollectionAddress.of(
                required(builder.connectionString, "mongoConnectionString (mongo.connection-string)"),
                builder.database,
                required(builder.collection, "mongoCollection (mongo.collection)"));
        listener = required(builder.listener, "listener");
        initialExport = builder.initialExport;
        String encoded = URLEncoder.encode(address.namespace().getFullName(), UTF_8);
        Path file = builder.oplogFile != null ? builder.oplogFile : Path.of(encoded.replace("*", "%2A") + ".oplog");
        oplogFile = file.toAbsolutePath().normalize();
        store = null;
        delay = builder.delay;
        interval = builder.interval;
        queue = builder.queue;
        dryRun = builder.dryRun;
        largestDescription = builder.largestDescription;
        report = builder.report != null
                ? builder.report
                : text -> LoggerFactory.getLogger(Follower.class).warn("Follower of {}: {}", address.namespace(), text);
    }

    /** For {@code check} and dry runs: reads the position that a cluster shares, and saves none. */
    public FollowerConfig withReadOnlyPosition(SharedPosition shared) {
        return withStore(shared.readOnly());
    }

    FollowerConfig withStore(PositionStore other) {
        return new FollowerConfig(this, other);
    }

    FollowedCollection connect() {
        return new FollowedCollection(address, positions().resetAdvice());
    }

    FerryException explain(MongoException e) {
        return MongoErrors.explain(e, address, positions().resetAdvice());
    }

    PositionStore positions() {
        return store != null ? store : new PositionFile(oplogFile, address.namespace());
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A builder that begins with a follower's section of the settings. */
    public static Builder builder(FollowerSettings settings) {
        Builder builder = builder()
                .mongoConnectionString(MongoUrl.withCredentials(settings.database()))
                .mongoCollection(settings.collection())
                .initialExport(settings.initialExport())
                .oplogFile(settings.oplogFile())
                .dryRun(settings.dryRun());
        // A route needs the memory to format the document as JSON.
        builder.largestDescription = 4 << 20;
        builder.delay = Objects.requireNonNullElse(settings.delay(), builder.delay);
        builder.interval = Objects.requireNonNullElse(settings.interval(), builder.interval);
        return builder.queue(Objects.requireNonNullElse(settings.queue(), builder.queue));
    }

    private static <T> T required(@Nullable T value, String option) {
        if (value == null) {
            throw new SettingsException("The follower has no " + option, "Give it one.");
        }
        return value;
    }

    /** A connection string, a collection and a listener are required. A bad value is a {@link SettingsException}. */
    public static final class Builder {
        private static final int MAX_MINUTES = 1_000_000;

        private @Nullable String connectionString;
        private @Nullable String database;
        private @Nullable String collection;
        private @Nullable FollowerListener listener;
        private boolean initialExport;
        private @Nullable Path oplogFile;
        private Duration delay = Duration.ZERO;
        private Duration interval = Duration.ofSeconds(3);
        private int queue = 4000;
        private boolean dryRun;
        private int largestDescription = Integer.MAX_VALUE;
        private @Nullable Report report;

        private Builder() {}

        public Builder mongoConnectionString(String connectionString) {
            this.connectionString = connectionString;
            return this;
        }

        /** By default, the one that the connection string names. */
        public Builder mongoDatabase(String database) {
            this.database = database;
            return this;
        }

        public Builder mongoCollection(String collection) {
            this.collection = collection;
            return this;
        }

        public Builder listener(FollowerListener listener) {
            this.listener = listener;
            return this;
        }

        /** Whether the existing documents are delivered, once, before the changes. */
        public Builder initialExport(boolean initialExport) {
            this.initialExport = initialExport;
            return this;
        }

        /** Where the position is kept. By default, {@code DATABASE.COLLECTION.oplog} in the working directory. */
        public Builder oplogFile(Path file) {
            this.oplogFile = file;
            return this;
        }

        public Builder oplogFile(String file) {
            return oplogFile(Path.of(file));
        }

        /** How long before the saved position a restart begins. */
        public Builder oplogDelayMinutes(double minutes) {
            this.delay = minutes(minutes, "oplogDelayMinutes");
            return this;
        }

        /** How often the position is saved: by default every three seconds, and with 0 after every event. */
        public Builder oplogUpdateIntervalMinutes(double minutes) {
            this.interval = minutes(minutes, "oplogUpdateIntervalMinutes");
            return this;
        }

        /** The maximum number of events that wait for the listener. */
        public Builder queue(int events) {
            if (events < 1) {
                throw new SettingsException("The follower's queue must hold at least 1 event", "");
            }
            this.queue = events;
            return this;
        }

        /** Delivers events, from the saved position if there is one, and writes no file. */
        public Builder dryRun(boolean dryRun) {
            this.dryRun = dryRun;
            return this;
        }

        /** Where notices go, such as of a first start or a lost connection. By default, to SLF4J as warnings. */
        public Builder report(Report report) {
            this.report = report;
            return this;
        }

        public FollowerConfig build() {
            return new FollowerConfig(this);
        }

        private static Duration minutes(double minutes, String option) {
            if (minutes >= 0 && minutes <= MAX_MINUTES) {
                return Duration.ofMillis(Math.round(minutes * 60_000));
            }
            throw new SettingsException("The follower's " + option + " must be from 0 to " + MAX_MINUTES, "");
        }
    }
}
