package dev.recordferry.follow;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCursor;
import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.FollowedCollection.Detail;
import dev.recordferry.follow.source.MongoErrors;
import dev.recordferry.model.Wording;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Fills the queue: the export if one is due, then the changes. After any error it goes on from the last event that it queued. */
final class EventReader {
    /** For errors that are no outage, such as a cursor that a drop or a slow listener has ended. */
    private static final int MOST_ERRORS_IN_A_ROW = 5;

    private static final int LARGEST_BATCH = 10_000;

    private final FollowerConfig config;
    private final FollowedCollection source;
    private final EventQueue queue;
    private final FollowerErrors health;
    private final int batchSize;
    private FollowerPosition position;
    private boolean rewind;
    private Detail detail = Detail.ALL;
    private int errors;

    /** @param restart whether the position is a saved one, to which the delay applies */
    EventReader(
            FollowerConfig config,
            FollowedCollection source,
            EventQueue queue,
            FollowerErrors health,
            FollowerPosition position,
            boolean restart) {
        this.config = config;
        this.source = source;
        this.queue = queue;
        this.health = health;
        this.position = position;
        this.rewind = restart && !config.delay.isZero();
        this.batchSize = Math.min(config.queue, LARGEST_BATCH);
    }

    /** Ends only by an exception. */
    void run() throws InterruptedException {
        while (true) {
            try {
                if (exportIsDue()) {
                    export();
                } else {
                    follow();
                    queue.flush();
                }
            } catch (MongoException e) {
                queue.flush();
                recover(e);
            }
        }
    }

    private boolean exportIsDue() {
        return config.initialExport && !position.exported();
    }

    private void recover(MongoException e) throws InterruptedException {
        if (MongoErrors.isTooLarge(e) && detail != Detail.KEY_ONLY) {
            detail = detail == Detail.ALL ? Detail.WITHOUT_DOCUMENT : Detail.KEY_ONLY;
        } else if (MongoErrors.isPositionLost(e) && rewind) {
            rewind = false;
            config.report.line("The oplog does not reach back by the delay of " + Wording.duration(config.delay)
                    + ", so this start is from the saved position itself.");
        } else if (MongoErrors.isOutage(e)) {
            health.awaitServer(MongoErrors.explain(e, config));
        } else if (MongoErrors.isPositionLost(e) || ++errors >= MOST_ERRORS_IN_A_ROW) {
            throw e;
        } else {
            Thread.sleep(200L * errors);
        }
    }

    /** The stream's position stays where it was before the export, so what is written meanwhile comes afterwards. */
    private void export() throws InterruptedException {
        BsonValue last = position.exportedTo();
        try (ClientSession session = source.upToDate();
                MongoCursor<RawBsonDocument> cursor =
                        source.documents(session, last).batchSize(batchSize).cursor()) {
            while (cursor.hasNext()) {
                exportOne(cursor, last);
            }
        }
        pass(Event.mark(position.withExport(true, null)), true);
    }

    private void exportOne(MongoCursor<RawBsonDocument> cursor, @Nullable BsonValue done) throws InterruptedException {
        RawBsonDocument document = cursor.next();
        BsonValue id = requireNonNull(document.get("_id"));
        if (!id.equals(done)) {
            pass(
                    new Event(
                            position.withExport(false, id),
                            ChangeEvents.size(document),
                            listener -> listener.exportDocument(document)),
                    cursor.available() == 0);
        }
    }

    /**
     * Reads one cursor. The event that was too large may be anywhere in the batch that failed, so a batch's worth is then
     * read one by one; and only an event that fails again alone goes without its description.
     */
    private void follow() throws InterruptedException {
        FollowerPosition from = rewind ? position.rewound(config.delay) : position;
        try (MongoChangeStreamCursor<RawBsonDocument> cursor =
                source.changes(from, detail, detail == Detail.ALL ? batchSize : 1)) {
            if (detail == Detail.ALL) {
                while (readOne(cursor)) {
                    // Until a drop, a rename or a large event.
                }
                return;
            }
            int most = detail == Detail.KEY_ONLY ? 1 : batchSize;
            for (int read = 0; read < most && readOne(cursor); read++) {
                // Until the stream is quiet, at the latest.
            }
            detail = Detail.ALL;
        }
    }

    /** Returns whether to read on from this cursor. A method of its own, so that no large event is held during the next fetch. */
    private boolean readOne(MongoChangeStreamCursor<RawBsonDocument> cursor) throws InterruptedException {
        RawBsonDocument change = cursor.tryNext();
        if (change == null) {
            // The server has looked this far and found nothing. Through the queue, so it counts only after all before
            // it.
            BsonDocument token = cursor.getResumeToken();
            if (token != null) {
                rewind = false;
                pass(Event.mark(position.after(token)), true);
            }
            return detail == Detail.ALL;
        }
        String operation = change.getString("operationType").getValue();
        RawBsonDocument lookedUp =
                detail != Detail.ALL && operation.equals("update") ? source.current(ChangeEvents.id(change)) : null;
        FollowerPosition after = position.after(change.getDocument("_id"));
        boolean takenOver = operation.equals("rename")
                && ChangeEvents.name(change, "to")
                        .equals(config.address.namespace().getFullName());
        if (takenOver) {
            // Another collection's documents are here now, and no event tells of them.
            after = after.withExport(false, null);
        }
        Event event = ChangeEvents.event(operation, change, lookedUp, after, config.largestDescription);
        rewind = false;
        // The cursor keeps a copy of its batch, so it is given up before the listener gets a large event.
        if (takenOver || operation.equals("invalidate") || event.bytes() > EventQueue.MOST_BYTES) {
            advance(event);
            queue.hold(event);
            return false;
        }
        pass(event, cursor.available() == 0);
        return true;
    }

    private void pass(Event event, boolean last) throws InterruptedException {
        advance(event);
        queue.add(event, last);
    }

    private void advance(Event event) {
        position = event.after();
        errors = 0;
        health.reachedServer();
    }
}
