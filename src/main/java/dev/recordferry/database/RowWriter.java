package dev.recordferry.database;

import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes rows to a target: first they are staged, in any order, and then applied all at once. */
public interface RowWriter {
    /**
     * What applying did to one table.
     *
     * @param kept upserts and deletes that were left out because {@code keep} guards the row
     * @param cascaded rows that the target's own ON DELETE rules deleted or changed
     * @param displaced rows of the target's own that were removed because they blocked the run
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

    /**
     * Sets rows aside, outside the heap. May be called from several threads. Each key comes at most once as the source
     * spells it; where the target takes a deleted key and an upserted one for the same, the upsert holds.
     *
     * @param lines whole source rows, or for a delete the source's keys; or none, to make known the settings of a table
     *     that the changes to others may reach
     * @param operation {@code UPSERT} or {@code DELETE}
     */
    void stage(TableMapping destination, Operation operation, List<byte[]> lines);

    /** Stages the removal of all rows of a table with no key, but for those that {@code keep} guards. */
    void stageClearing(TableMapping destination);

    /**
     * Applies what is staged, and forgets it. No trigger fires, and afterwards all constraints hold. Reference cycles
     * and unique values that moved between rows apply. Rows that already match are not written, and the target's other
     * columns keep their values. No value is rounded or cut.
     *
     * @param sourceWins whether to remove rows of the target's own that block the staged ones; never kept rows
     * @return by the target's name, for each table that was touched
     * @throws ViolationsException with every kind of blocker; the transaction must then be rolled back
     */
    Map<TableName, Counts> apply(boolean sourceWins, Report report);

    /** Whether a table of the target holds any row. */
    boolean hasRows(Table target);

    /**
     * The keys of the target's rows that {@code keep} does not guard, as lines in the order of the source's key. It
     * streams, and {@link #stage} may be called while it is open.
     */
    LineReader keys(TableMapping destination);

    /** For each of these source keys, the target's row as a line of all the target's columns, if it has one. */
    List<Optional<byte[]>> current(TableMapping destination, List<byte[]> keys);
}
