package dev.recordferry.api;

import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Gets a collection's events: one at a time, on one thread, in order, and each at least once. An event counts as done
 * when its method returns. A method that throws is called again a few times, and then the follower stops before that event.
 *
 * <p>The documents cannot be changed.
 */
public interface FollowerListener {
    /** A document that the initial export found. */
    default void exportDocument(BsonDocument document) throws Exception {}

    default void insert(BsonDocument document) throws Exception {}

    default void update(Update update) throws Exception {}

    default void delete(BsonValue id) throws Exception {}

    /** Whichever command it is, the documents that the collection had are no longer in it. */
    default void command(Command command) throws Exception {}
}
