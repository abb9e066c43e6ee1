package dev.recordferry.model;

import org.jspecify.annotations.Nullable;

/**
 * A counter that numbers rows.
 *
 * @param type its integer type, in its engine's SQL
 * @param last the last value that it gave out; null if it gave none, or may not be read
 * @param owned whether it belongs to the column that uses it, and goes when that goes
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
