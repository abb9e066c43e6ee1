package dev.recordferry.database;

import dev.recordferry.database.versions.RowVersions;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.TableOutline;
import dev.recordferry.model.catalog.UserType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Some tables as they were at one instant. On MongoDB, each document as it was at that instant or a later one. */
public interface Snapshot extends AutoCloseable {
    /** Distinguishes this database from every other, and stays the same when it is reached by another address. */
    String identity();

    /** The server that is read, with its position at this instant. */
    ServerIdentity serverIdentity();

    /**
     * The latest time up to which it is known to contain every commit: on a replica, the replay position. Empty if the
     * replica does not know.
     *
     * @param begun a time just before it was opened
     */
    default Optional<Instant> asOf(Instant begun) {
        return Optional.of(begun);
    }

    /** The chosen tables in the order of their names, and what their definitions need. */
    Catalog catalog();

    /**
     * Describes a table that need not be chosen or readable. Empty if the server hides its foreign keys from the user.
     * Call it before reading rows.
     */
    default Optional<TableOutline> outline(TableName table) {
        return Optional.empty();
    }

    /** Those of the catalog's types and extensions that its tables cannot do without. Call it before reading rows. */
    default List<UserType> typesOfTables() {
        return catalog().types();
    }

    /**
     * The database's other schema objects, also those that depend on tables that were not chosen, but none of
     * RecordFerry's own or of an extension. Call it before reading rows. Objects that never travel, and those whose
     * definitions the user may not read, are listed as omitted.
     */
    default SchemaObjects objects() {
        return SchemaObjects.NONE;
    }

    /**
     * As {@link #objects()}, but where another session's lock is in the way, an object may keep its previous
     * definition, or have no statements if it depends on a table that was not chosen.
     */
    default SchemaObjects objects(SchemaObjects previous) {
        return objects();
    }

    /**
     * The virtual tables that an export of this scope has. Call it before reading rows. {@link #slices} reads such a
     * table also without this call, and then gives what importers have written.
     */
    default VirtualTables virtualTables(VirtualTables.Scope scope) {
        return VirtualTables.NONE;
    }

    /**
     * Adds to the virtual tables what the travelling rows of subsetted tables refer to. Until then they hold none of it.
     *
     * @param rows reads those rows of a table, in the columns that it is given with
     */
    default void extendVirtualTables(Function<Table, LineReader> rows) {}

    /**
     * Throws if large objects would count as deleted only because the user may no longer read them. Call it after {@link
     * #extendVirtualTables}.
     *
     * @param exportedBefore whether the last run had this key of {@link VirtualTables#LARGE_OBJECTS}
     */
    default void requireLargeObjectsReadable(Predicate<byte[]> exportedBefore) {}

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
     * The rows that have these keys, as {@link #slices} would give them. Only called for an engine with a {@link
     * ChangeLog}.
     *
     * @param keys as lines. If the engine treats two as equal, their row comes twice.
     */
    default LineReader fetch(Table table, List<byte[]> keys) {
        throw new UnsupportedOperationException();
    }

    /** Empty if the server cannot tell which rows were written since an earlier snapshot. Call it before reading rows. */
    default Optional<RowVersions> rowVersions() {
        return Optional.empty();
    }

    /** Only called for an engine whose tables can be subsetted. */
    default KeyLookup keyLookup() {
        throw new UnsupportedOperationException();
    }

    /**
     * Samples rows and validates values under this snapshot, and ends with it. Each sampler may take a connection.
     *
     * @param timeLimit after this the server cancels a query, and the rows that it has returned are used
     */
    Sampler sampler(Duration timeLimit);

    /**
     * Call it after all reading: verifies that everything was read at one instant.
     *
     * @throws SnapshotLostException if it was not
     */
    default void verifyConsistent() {}

    /** Also ends readers that are still open. */
    @Override
    void close();

    /**
     * Some rows of a table.
     *
     * @param rows opens a reader, which streams
     */
    record Slice(long estimatedRows, Supplier<LineReader> rows) {
        /** The rows of each in turn. */
        public static LineReader concat(List<Slice> slices) {
            return LineReader.concat(slices.stream().map(Slice::rows).toList());
        }
    }
}
