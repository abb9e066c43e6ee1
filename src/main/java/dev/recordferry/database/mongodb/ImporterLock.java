package dev.recordferry.database.mongodb;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import com.mongodb.client.result.UpdateResult;
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.read.Polling;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.model.runtime.Report;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.lang3.SystemProperties;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * An importer's lock on a target. It is a lease: a holder and an expiry time, by the server's clock, in the importer's
 * ledger document.
 *
 * <p>Every write is fenced: it carries the expiry time, and the server refuses one that starts later. An importer that
 * takes over an abandoned lease waits for the writes in progress. So a stalled holder never overwrites its successor,
 * and this needs no transactions, which a standalone server lacks.
 */
final class ImporterLock implements AutoCloseable {
    static final Duration TERM = Duration.ofSeconds(10);

    /** A {@code $switch} found no matching branch, during planning or execution. */
    private static final Set<Integer> FENCE_ERRORS = Set.of(40066, 40069);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final FindOneAndUpdateOptions RETURN_EXPIRY = new FindOneAndUpdateOptions()
            .returnDocument(ReturnDocument.AFTER)
            .projection(BsonDocument.parse("{until: 1, abandoned: 1}"));

    private final Connections mongo;
    private final String importer;
    private final Bson ofImporter;
    private final Duration term;
    private final MongoCollection<RawBsonDocument> ledger;
    private final Report report;

    /** Unique, and shown to another importer that waits for the lock. */
    private final String holder =
            "process " + ProcessHandle.current().pid() + " (user " + SystemProperties.getUserName() + ", host "
                    + hostName() + ", since " + Wording.time(Instant.now()) + ", lease " + UUID.randomUUID() + ")";

    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable BsonDateTime until;
    private volatile boolean writeInDoubt;

    ImporterLock(Connections mongo, String importer, Duration term, Report report) {
        this.report = report;
        this.mongo = mongo;
        this.importer = importer;
        this.ofImporter = Queries.withId(new BsonString(importer));
        this.term = term;
        this.ledger = mongo.collection(MongoLedger.COLLECTION);
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "unknown";
        }
    }

    /** Waits for the lease, and keeps renewing it. Returns false if this importer held it already. */
    boolean acquire() {
        if (until != null) {
            return false;
        }
        mongo.run(MongoLedger.COLLECTION, this::take);
        Parallel.inBackground(this::keepRenewing);
        return true;
    }

    /** Waits for the lease, and takes it for one term. */
    void take() {
        if (!tryTake()) {
            List<String> holders =
                    ledger.distinct("holder", ofImporter, String.class).into(new ArrayList<>());
            report.waiting(LockHolder.waitingFor(LockHolder.sameImporter(importer), mongo.describe(), holders));
            Polling.until(this::tryTake, POLL_INTERVAL);
        }
    }

    private boolean tryTake() {
        Bson free = Filters.and(ofImporter, BsonDocument.parse("{$expr: {$lt: ['$until', '$$NOW']}}"));
        Document taking = newExpiry()
                .append("holder", holder)
                .append("abandoned", BsonDocument.parse("{$gt: ['$holder', null]}"));
        RawBsonDocument taken = ledger.findOneAndUpdate(free, List.of(new Document("$set", taking)), RETURN_EXPIRY);
        if (taken == null) {
            Bson format = Updates.setOnInsert("format", MongoLedger.FORMAT);
            UpdateResult created = ledger.updateOne(ofImporter, format, new UpdateOptions().upsert(true));
            return created.getUpsertedId() != null && tryTake();
        }
        if (taken.getBoolean("abandoned").getValue() && writesInProgress()) {
            report.waiting(
                    LockHolder.waitingFor("the last writes of an interrupted import", mongo.describe(), List.of()));
            Polling.until(() -> !writesInProgress(), POLL_INTERVAL);
        }
        report.resumed();
        until = taken.getDateTime("until");
        return true;
    }

    /** A user sees its own operations without any privilege. */
    private boolean writesInProgress() {
        List<Bson> ownWrites = List.of(
                BsonDocument.parse("{$currentOp: {}}"),
                Aggregates.match(Filters.eq("command.comment", comment())),
                Aggregates.project(BsonDocument.parse("{opid: 1}")));
        return mongo.client().getDatabase("admin").aggregate(ownWrites).first() != null;
    }

    /** What each write of documents must carry as its comment. */
    String comment() {
        return "import " + importer + " into " + mongo.database().getName();
    }

    /** Wraps an expression so that it fails once the lease has expired. */
    Document fence(Object expression) {
        Document beforeExpiry = new Document("$lt", List.of("$$NOW", requireNonNull(until)));
        Document branch = new Document("case", beforeExpiry).append("then", expression);
        return new Document("$switch", new Document("branches", List.of(branch)));
    }

    /** Whether this is the error of an expired {@link #fence}. */
    static boolean isFenceError(int code) {
        return FENCE_ERRORS.contains(code);
    }

    /** A write may still reach the server, so the next holder must wait for the lease to expire. */
    void markWriteInDoubt() {
        writeInDoubt = true;
    }

    /** Works after expiry too, unless another importer has taken the lease. */
    void renew() {
        var renewed = ledger.findOneAndUpdate(held(), List.of(new Document("$set", newExpiry())), RETURN_EXPIRY);
        if (renewed == null) {
            throw lost();
        }
        until = renewed.getDateTime("until");
    }

    private void keepRenewing() {
        while (Polling.pause(term.dividedBy(5), closed)) {
            try {
                renew();
            } catch (MongoException | FerryException notNow) {
                // The next write will fail if the lease is lost.
            }
        }
    }

    /** Updates the ledger document, unless another importer has taken the lease. */
    void update(Bson change) {
        UpdateResult result = mongo.call(MongoLedger.COLLECTION, () -> ledger.updateOne(held(), change));
        if (result.getMatchedCount() == 0) {
            throw lost();
        }
    }

    private FerryException lost() {
        return new FerryException(
                "This import stalled for more than " + Wording.duration(term) + ", and another took " + mongo.describe()
                        + " over",
                "`status` shows its progress.");
    }

    private Document newExpiry() {
        return new Document("until", new Document("$add", List.of("$$NOW", term.toMillis())));
    }

    private Bson held() {
        return Filters.and(ofImporter, Filters.eq("holder", holder));
    }

    @Override
    public void close() {
        closed.countDown();
        if (until != null && !writeInDoubt) {
            until = null;
            try {
                ledger.updateOne(held(), BsonDocument.parse("{$unset: {holder: '', until: '', abandoned: ''}}"));
            } catch (MongoException unreachable) {
                // The lease will expire.
            }
        }
    }
}
