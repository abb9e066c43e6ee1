package dev.recordferry.database.versions;

import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a snapshot that were written since an earlier one. It finds no deletes. */
public interface RowVersions {
    /** What a later snapshot needs to know of this one. */
    String position();

    /**
     * For each of these tables whose rows have usable versions, a text that changes with anything that changes rows
     * without writing them, such as a rewrite or a renamed enum label. Call it before reading rows.
     */
    Map<TableName, String> fingerprints(List<Table> tables);

    /** Whether the condition's result provably depends on nothing but the row: not on the time, or on other rows. */
    boolean dependsOnRowAlone(Table table, String condition);

    /** Empty unless this snapshot certainly continues the history of the one at that position. */
    Optional<Window> since(String position);

    /**
     * Empty unless the table's key begins with an indexed integer column.
     *
     * @param metered is given the counts and keys that the source sends
     */
    Optional<KeyRanges> keyRanges(Table table, @Nullable String where, UnaryOperator<LineReader> metered);

    /** Empty unless the source's hashes can be computed here too. */
    Optional<KeyHashes> keyHashes(Table table, @Nullable String where, UnaryOperator<LineReader> metered);

    /** The transactions between an earlier snapshot and this one. */
    interface Window {
        /** Divides a table as the snapshot does for a scan, and gives its rows in the same form. */
        List<Part> parts(Table table, @Nullable String where, List<String> conditions);

        /** A guess, which may be zeros. A wrong one must cost only time. */
        Activity activity(Table table);
    }

    /** How many rows were inserted or updated, and how many deleted. */
    record Activity(long written, long deleted) {}

    /**
     * Some rows of a table.
     *
     * @param written each that was written in the window, and perhaps others
     */
    record Part(Supplier<Count> count, Supplier<LineReader> written) {}

    /** How many rows a part has, and how many of them {@link Part#written} gives. */
    record Count(long rows, long written) {}
}
