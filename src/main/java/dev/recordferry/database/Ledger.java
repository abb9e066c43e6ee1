package dev.recordferry.database;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An importer's progress, stored in the target in the tables {@code recordferry_ledger} and {@code
 * recordferry_failure}.
 */
public interface Ledger {
    /**
     * The last run that was imported.
     *
     * @param details the importer's own notes, as JSON
     */
    record Entry(String stream, long run, Instant importedAt, String details) {}

    /** The last import, if it failed. */
    record Failure(Instant at, String message) {}

    record Contents(Optional<Entry> entry, Optional<Failure> failure) {}

    /** An importer's items in the table that records its runs. No import depends on them. */
    interface RunTable extends AutoCloseable {
        String NAME = "recordferry_runs";

        /** An item's name. {@code began} is a time as text, or empty. */
        record Key(String kind, String began) {}

        record Item(Key key, String content) {}

        /** What the database holds besides RecordFerry's own tables. A table that cannot be read counts as having rows. */
        enum UserData {
            NO_TABLES,
            EMPTY_TABLES,
            ROWS
        }

        /** The items of these kinds. Creates nothing. */
        List<Item> read(List<String> kinds);

        /** Removes some items, adds or replaces others, and commits. Creates the table if need be. */
        void write(List<Key> removed, List<Item> written);

        UserData userData();

        /** Fails, with the GRANT that fixes it, if the server shows that there is no ledger and the user may not create one. */
        default void requireCreatable() {}

        /** As {@link Target#needsRecovery}, without the importer's lock. */
        default boolean needsRecovery() {
            return false;
        }

        /** Closes the connection. */
        @Override
        void close();
    }

    /** Creates nothing. */
    Contents read();

    /** The {@link Entry#details} of every other importer, by name, as last committed. */
    Map<String, String> others();

    /** The SQL with which a user reassigns another importer's entry to this importer, which has none. */
    String renameStatement(String other);

    /** The SQL with which a user removes another importer's entry. */
    String deleteStatement(String other);

    /** Writes the entry and clears the failure, in the target's transaction. Creates the tables if need be. */
    void write(Entry entry);

    /** Writes the failure, in the target's transaction. Creates the tables if need be. */
    void write(Failure failure);

    /** Removes the failure, in the target's transaction. */
    void clearFailure();
}
