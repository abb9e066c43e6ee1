package dev.recordferry.database;

import dev.recordferry.model.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Samples a snapshot's tables at a bounded cost, with SELECT alone. For one thread, while no reader is open. {@code
 * masking.SourceProbe} states what each method guarantees.
 */
public interface Sampler {
    /** How many rows a sample aims at. */
    int ROWS = 1000;

    /** How many more rows a sample takes from the newest rows, and for a column that is nearly always NULL. */
    int EXTRA_ROWS = 20;

    /** A table with fewer rows is cheap to scan. */
    int SMALL_TABLE = 20_000;

    List<byte[]> sample(Table table, @Nullable String where);

    /** How many rows meet the condition: exactly if they are few, and otherwise the estimate for the whole table. */
    long estimatedRows(Table table, @Nullable String where);

    /**
     * For each candidate, which is a column's name and rows with trial values in it, whether the server would accept
     * all its rows.
     */
    List<Boolean> accepts(Table table, List<Map.Entry<String, List<byte[]>>> candidates);

    Set<String> existingValues(Table table, @Nullable String where, String column, Collection<String> values);
}
