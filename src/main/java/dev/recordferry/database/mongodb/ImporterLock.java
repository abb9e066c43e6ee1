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
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.SystemProperties;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * An importer's hold on a target: a holder and an end, by the server's clock, in its document of the ledger.
 *
 * <p>Each write of documents carries that end, and the server refuses one that begins later. Whoever takes over from a
 * holder that did not let go waits for the writes that had begun. So a holder that stalls writes nothing past its
 * successor, and no transaction is needed, which a standalone server lacks.
 */
final class ImporterLock implements AutoCloseable {
    static final Duration TERM = Duration.ofSeconds(10);

    /** A {@code $switch} found no branch, while it was planned or run. */
    private static final Set<Integer> TOO_LATE = Set.of(40066, 40069);

    private static final Duration BETWEEN_TRIES = Duration.ofMillis(200);
    private static final FindOneAndUpdateOptions END = new FindOneAndUpdateOptions()
            .returnDocument(ReturnDocument.AFTER)
            .projection(BsonDocument.parse("{until: 1, abandoned: 1}"));

    private final Connections link;
    private final String importer;
    private final Duration term;
    private final MongoCollection<RawBsonDocument> ledger;
    private final Report report;

    /** Unique, and tells a rival whom it waits for. */
    private final String holder =
            "process " + ProcessHandle.current().pid() + " (user " + SystemProperties.getUserName() + ", host "
                    + hostName() + ", since " + Wording.time(Instant.now()) + ", lease " + UUID.randomUUID() + ")";

    private final ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "lease");
        thread.setDaemon(true);
        return thread;
    });
    private volatile @Nullable BsonDateTime until;
    private volatile boolean unanswered;

    ImporterLock(Connections link, String importer, Duration term, Report report) {
        this.report = report;
        this.link = link;
        this.importer = importer;
        this.term = term;
        this.ledger = link.collection(MongoLedger.COLLECTION);
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "unknown";
        }
    }

    /** Waits for the lease, and keeps it up from then on. Returns false if it was held already. */
    boolean hold() {
        if (until != null) {
            return false;
        }
        link.run(this::take);
        long pause = term.toMillis() / 5;
        Future<?> unused = renewals.scheduleWithFixedDelay(this::tryToRenew, pause, pause, TimeUnit.MILLISECONDS);
        return true;
    }

    /** For one term. */
    void take() {
        Bson free = Filters.and(own(), BsonDocument.parse("{$expr: {$lt: ['$until', '$$NOW']}}"));
        Document taking = extension()
                .append("holder", holder)
                .append("abandoned", BsonDocument.parse("{$gt: ['$holder', null]}"));
        RawBsonDocument taken = null;
        boolean reported = false;
        while (taken == null) {
            taken = ledger.findOneAndUpdate(free, List.of(new Document("$set", taking)), END);
            if (taken == null
                    && ledger.updateOne(
                                            own(),
                                            Updates.setOnInsert("format", MongoLedger.FORMAT),
                                            new UpdateOptions().upsert(true))
                                    .getUpsertedId()
                            == null) {
                if (!reported) {
                    reportWait();
                    reported = true;
                }
                LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            }
        }
        if (taken.getBoolean("abandoned").getValue()) {
            for (boolean first = true; writesUnderWay(); first = false) {
                if (first) {
                    report.line(LockHolder.waitingFor(
                            "the last writes of an interrupted import", link.describe(), List.of()));
                }
                LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            }
        }
        until = taken.getDateTime("until");
    }

    private void reportWait() {
        List<String> holders = ledger.distinct("holder", own(), String.class).into(new ArrayList<>());
        report.line(LockHolder.waitingFor(LockHolder.sameImporter(importer), link.describe(), holders));
    }

    /** A user sees its own operations without any privilege. */
    private boolean writesUnderWay() {
        return link.client()
                        .getDatabase("admin")
                        .aggregate(List.of(
                                BsonDocument.parse("{$currentOp: {}}"),
                                Aggregates.match(Filters.eq("command.comment", comment())),
                                Aggregates.project(BsonDocument.parse("{opid: 1}"))))
                        .first()
                != null;
    }

    /** What each write of documents must carry as its comment. */
    String comment() {
        return "import " + importer + " into " + link.database().getName();
    }

    /** An expression that gives the value of another while the lease lasts, and from then on fails. */
    Document guard(Object expression) {
        return new Document(
                "$switch",
                new Document(
                        "branches",
                        List.of(new Document("case", new Document("$lt", List.of("$$NOW", requireNonNull(until))))
                                .append("then", expression))));
    }

    /** Whether that is how a {@link #guard} fails. */
    static boolean tooLate(int code) {
        return TOO_LATE.contains(code);
    }

    /** A write may still be on its way, so the next holder has to wait out the term. */
    void leftUnanswered() {
        unanswered = true;
    }

    /** Also after its end, unless a rival has taken it. */
    void renew() {
        RawBsonDocument renewed = ledger.findOneAndUpdate(held(), List.of(new Document("$set", extension())), END);
        if (renewed == null) {
            throw lost();
        }
        until = renewed.getDateTime("until");
    }

    private void tryToRenew() {
        try {
            renew();
        } catch (MongoException | FerryException notNow) {
            // The next write finds out.
        }
    }

    /** Changes the ledger's document, unless a rival has taken the lease. */
    void update(Bson change) {
        if (link.ask(() -> ledger.updateOne(held(), change)).getMatchedCount() == 0) {
            throw lost();
        }
    }

    private FerryException lost() {
        return new FerryException("This import stood still for more than " + Wording.duration(term)
                + ", and another took " + link.describe() + " over. `status` tells how far that has come.");
    }

    private Document extension() {
        return new Document("until", new Document("$add", List.of("$$NOW", term.toMillis())));
    }

    private Bson own() {
        return Queries.withId(new BsonString(importer));
    }

    private Bson held() {
        return Filters.and(own(), Filters.eq("holder", holder));
    }

    @Override
    public void close() {
        renewals.shutdownNow();
        if (until != null && !unanswered) {
            until = null;
            try {
                ledger.updateOne(
                        held(),
                        Updates.combine(Updates.unset("holder"), Updates.unset("until"), Updates.unset("abandoned")));
            } catch (MongoException unreachable) {
                // It ends by itself.
            }
        }
    }
}
