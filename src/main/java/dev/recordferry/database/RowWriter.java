package dev.recordferry.database;

import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes rows to a target: first they are staged, in any order, and then applied all at once. */
public interface RowWriter {
    /**
     * What applying did to one table.
     *
     * @param kept upserts and deletes that were skipped because {@code keep} protects the row
     * @param cascaded rows that the target's own ON DELETE actions deleted or changed
     * @param displaced rows of the target's own that were removed because they conflicted with the run
     * @param reparented references that {@code missingParent} changed
     */
    record Counts(
            long inserted, long updated, long deleted, long kept, long cascaded, long displaced, long reparented) {
        public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(
                    inserted + other.inserted,
                    updated + other.updated,
                    deleted + other.deleted,
                    kept + other.kept,
                    cascaded + other.cascaded,
                    displaced + other.displaced,
                    reparented + other.reparented);
        }
    }

    /** A system property with which tests lower {@link #bulkRows}. */
    String BULK_ROWS = "recordferry.bulkRows";

    /** From how many rows on a load is worth building indexes afterwards. */
    static long bulkRows() {
        return Long.getLong(BULK_ROWS, 50_000);
    }

    /**
     * Before the first row: allows a bulk load into those existing tables that are nearly empty. It may make readers
     * wait, and may fail where an ordinary load would not; see {@link #bulkLoadFailure}.
     *
     * @param records for each table of the import, how many upserts and deletes it will get, at most
     */
    default void allowBulkLoad(Map<TableMapping, Long> records, Report report) {}

    /** If a bulk load may be what caused this failure, the reason. Another attempt without it then gets the verdict. */
    default Optional<String> bulkLoadFailure(Throwable failure) {
        return Optional.empty();
    }

    /**
     * Stages rows outside the heap. May be called from several threads. Each source key comes at most once, except as
     * {@link KeepRules.Imported#replaced} says; if the
     * target treats a deleted key and an upserted one as equal, the upsert wins.
     *
     * @param lines complete source rows, or the source's keys for a delete
     * @param operation {@code UPSERT} or {@code DELETE}
     */
    void stage(TableMapping mapping, Operation operation, List<byte[]> lines);

    /** Stages all that the reader has left, one {@link Batch} at a time. It does not close the reader. */
    default void stageAll(TableMapping mapping, Operation operation, LineReader lines) {
        Layout layout = operation.layout(mapping.source());
        for (Batch batch = Batch.take(layout, operation, lines);
                !batch.rows().isEmpty();
                batch = Batch.take(layout, operation, lines)) {
            stage(mapping, operation, batch.rows().stream().map(Row::line).toList());
        }
    }

    /** Registers a table's {@code keep} and {@code missingParent} settings, since changes to other tables may cascade to it. It stages no row. */
    void registerTable(TableMapping mapping);

    /** Stages the removal of all rows of a table with no key, except those that {@code keep} protects. */
    void stageClearing(TableMapping mapping);

    /**
     * Applies and clears what is staged. No trigger fires, and afterwards all constraints hold. Reference cycles and
     * unique values that moved between rows are handled. Rows that already match are not written, and the target's
     * other columns keep their values. No value is rounded or truncated.
     *
     * @param sourceWins whether to remove rows of the target's own that conflict with the staged ones; never kept rows
     * @return by the target's name, for each table that was touched
     * @throws ViolationsException with all violations; the transaction must then be rolled back
     */
    Map<TableName, Counts> apply(boolean sourceWins, Report report);

    /** Lets the source's own orphans through, in {@link #apply} and {@link TargetSchema#complete}, until this transaction ends. */
    default void acceptOrphans(SourceOrphans orphans) {}

    /**
     * From now on, {@link #apply} also protects the target's own rows that belong to kept rows, and applies {@code
     * onKeptKey}. An engine without foreign keys has nothing to follow.
     */
    default void followKeptRows(KeepRules rules) {}

    boolean hasRows(Table target);

    /** Of a table that {@link #hasRows}. */
    long countRows(Table target);

    /**
     * The keys of the target's rows that {@code keep} does not protect, with their fields in the order of the source's
     * key. It streams, and {@link #stage} may be called while it is open.
     */
    LineReader keys(TableMapping mapping);

    /**
     * Before the first row is staged: passes on each of the target's rows, as a line of {@link TableMapping#columns}. A
     * row may come as a line that equals no source row. The table's key must be enforced.
     *
     * @return false, having read nothing, if even the rows that match must be staged
     */
    default boolean readRows(TableMapping mapping, Consumer<byte[]> each) {
        return false;
    }

    /** For each of these source keys, the target's row as a line of all the target's columns, if it has one. */
    List<Optional<byte[]>> current(TableMapping mapping, List<byte[]> keys);
}
