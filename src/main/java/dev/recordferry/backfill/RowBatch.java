package dev.recordferry.backfill;

import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.model.Wording;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of one transaction of a backfill, as a step in its route sees them. */
public final class RowBatch {
    private final List<Map<String, Object>> selected;
    private final Set<Map<String, Object>> dropped = Collections.newSetFromMap(new IdentityHashMap<>());
    private final @Nullable KeysetPosition last;

    RowBatch(List<Map<String, Object>> selected, @Nullable KeysetPosition last) {
        this.selected = selected;
        this.last = last;
    }

    /** The rows that will be written, each by column name in any letter case. A step may change their values. */
    public List<Map<String, Object>> rows() {
        return selected.stream()
                .filter(row -> dropped.isEmpty() || !dropped.contains(row))
                .toList();
    }

    /** Skips one of {@link #rows}. The saved position moves past it. */
    public void drop(Map<String, Object> row) {
        dropped.add(row);
    }

    int selected() {
        return selected.size();
    }

    /** The last row's key as it was selected, if the run has a key. */
    @Nullable
    KeysetPosition last() {
        return last;
    }

    /** Without values, so that a log step leaks none. */
    @Override
    public String toString() {
        return Wording.count(rows().size(), "row");
    }
}
