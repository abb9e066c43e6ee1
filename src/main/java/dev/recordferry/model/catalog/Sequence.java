package dev.recordferry.model.catalog;

import dev.recordferry.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A sequence, or an auto-increment counter.
 *
 * @param type its integer type, in its engine's SQL
 * @param owned whether it belongs to the column that uses it, and is dropped with that
 * @param last the last value that it generated; null if it generated none, or the user may not read it
 */
public record Sequence(
        TableName name,
        String type,
        long start,
        long increment,
        long min,
        long max,
        boolean cycles,
        boolean owned,
        @Nullable Long last) {
    public Sequence withoutValue() {
        return new Sequence(name, type, start, increment, min, max, cycles, owned, null);
    }
}
