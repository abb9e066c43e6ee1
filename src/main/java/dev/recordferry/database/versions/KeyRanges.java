package dev.recordferry.database.versions;

import dev.recordferry.model.LineReader;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A table's rows by ranges of its key's first column, which is an integer. */
public interface KeyRanges {
    /** A range has the 64 integers that differ only in this many low bits. */
    int RANGE_BITS = 6;

    /** Both ends are included. */
    record Range(long low, long high) {}

    /** From the lowest value to the highest; empty if there are no rows. */
    Optional<Range> bounds();

    /**
     * Parts of the table that can be counted in parallel. For each range in which it has rows, a part gives a line: the
     * integer without its low bits, and the count of rows.
     *
     * @param bitmaps whether to add a third field: 64 bits, of which those are set whose integers have a row
     */
    List<Supplier<LineReader>> counts(boolean bitmaps);

    /** The whole keys of the rows in these ranges, as lines. */
    LineReader keys(List<Range> ranges);
}
