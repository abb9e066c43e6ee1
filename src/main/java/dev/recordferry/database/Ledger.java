package dev.recordferry.database;

import java.time.Instant;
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
}
