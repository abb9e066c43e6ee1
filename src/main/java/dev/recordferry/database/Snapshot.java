package dev.recordferry.database;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Some tables as they stood at one instant. On MongoDB, each document as it stood at that instant or a later one. */
public interface Snapshot extends AutoCloseable {
    /** Tells this database from every other, and stays the same when it is reached by another address. */
    String identity();

    /** The server that is read, and how far its data had come at this instant. */
    ServerIdentity origin();

    /**
     * The latest time up to which it is known to hold every commit: on a replica, how far that has replayed. Nothing if
     * the replica cannot tell.
     *
     * @param begun a time just before it was opened
     */
    default Optional<Instant> asOf(Instant begun) {
        return Optional.of(begun);
    }

    /** The chosen tables in the order of their names, and what their definitions need. */
    Catalog catalog();

    /**
     * Divides a table into parts that together hold each row once, and that can be read by different threads at once.
     *
     * @param table one of the catalog's, or one with some of its columns in any order: lines hold these columns, and
     *     NULL for a column that is withheld. Rows of tables that inherit from it are not its own.
     * @param where a condition that rows must meet, in the engine's own language. Every engine also takes {@code TRUE},
     *     and a condition between {@code (} and a new line's {@code )} that is followed by {@code IS TRUE}, {@code IS NOT
     *     TRUE} or {@code AND FALSE}.
     */
    default List<Slice> slices(Table table, @Nullable String where) {
        return slices(table, where, List.of());
    }

    /**
     * As {@link #slices(Table, String)}. If there are conditions, each line has one more last field, with a character for
     * each: {@code 1} if the row meets it, {@code 0} if it is false or NULL.
     *
     * @param conditions in the language of {@code where}; they may read columns that {@code table} leaves out or withholds
     */
    List<Slice> slices(Table table, @Nullable String where, List<String> conditions);

    /**
     * The rows that have these keys, as {@link #slices} would give them. Only an engine with a {@link ChangeLog} is asked.
     *
     * @param keys as lines. One that the engine takes for equal to another gives its row again.
     */
    default LineReader fetch(Table table, List<byte[]> keys) {
        throw new UnsupportedOperationException();
    }

    /**
     * For samples and trials under this snapshot, with which it ends. Each may take a connection.
     *
     * @param timeLimit after this the server cancels a query, and the rows that it has given are used
     */
    Sampler sampler(Duration timeLimit);

    /**
     * To be called after all reading: makes sure that what was read really was one instant.
     *
     * @throws SnapshotLostException if it was not
     */
    default void confirm() {}

    /** Also ends readers that are still open. */
    @Override
    void close();

    /**
     * Some rows of a table.
     *
     * @param rows opens a reader, which streams
     */
    record Slice(long estimatedRows, Supplier<LineReader> rows) {}
}
