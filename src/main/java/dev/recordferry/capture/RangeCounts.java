package dev.recordferry.capture;

import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.database.versions.KeyRanges.Range;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * For each range of a table's dense integer keys, how many rows the source has, and which of the integers. A {@link
 * DeleteSearch} subtracts the keys that are known, and so finds the ranges that lack rows.
 */
public final class RangeCounts implements AutoCloseable {
    /** With fewer rows in each range, counts would cost about as much as keys. */
    private static final int MIN_ROWS_PER_RANGE = 2;

    /** The same for the bitmaps of the integers. */
    private static final int MIN_ROWS_PER_BITMAP = 16;

    /** A range is two longs: its count and its bitmap. */
    private static final int RANGE = 16;

    private static final int BITMAP = 8;

    private final KeyRanges source;
    private final long lowest;
    private final long highest;
    private final boolean bitmaps;
    private final MappedFile ranges;
    private long rows;
    private int pendingQueries;

    private RangeCounts(KeyRanges source, Range bounds, long expectedRows, Scratch scratch) {
        this.source = source;
        this.lowest = bounds.low() >> RANGE_BITS;
        this.highest = bounds.high() >> RANGE_BITS;
        this.bitmaps = highest - lowest <= expectedRows / MIN_ROWS_PER_BITMAP;
        this.ranges = MappedFile.zeros(scratch, (highest - lowest + 1) * RANGE);
    }

    /** Empty unless the keys are dense. Nothing is counted until the {@link #queries} are run. */
    public static Optional<RangeCounts> of(KeyRanges source, long expectedRows, Scratch scratch) {
        return source.bounds()
                .filter(bounds -> bounds.low() >= -KeyShards.MAX_INTEGER
                        && bounds.high() <= KeyShards.MAX_INTEGER
                        && (bounds.high() - bounds.low()) >> RANGE_BITS <= expectedRows / MIN_ROWS_PER_RANGE)
                .map(bounds -> new RangeCounts(source, bounds, expectedRows, scratch));
    }

    /** Each must be run once. They may run in parallel. */
    public synchronized List<Runnable> queries() {
        List<Supplier<LineReader>> counts = source.counts(bitmaps);
        pendingQueries = counts.size();
        return counts.stream().<Runnable>map(lines -> () -> run(lines)).toList();
    }

    private void run(Supplier<LineReader> query) {
        query.get().forEach(this::add);
        synchronized (this) {
            pendingQueries--;
        }
    }

    private synchronized void add(byte[] line) {
        int first = Lines.fieldEnd(line, 0);
        int second = Lines.fieldEnd(line, first + 1);
        long range = KeyShards.leadingInteger(line, 0, first);
        long count = KeyShards.leadingInteger(line, first + 1, second);
        rows += count;
        if (range < lowest || range > highest) {
            // A NULL in the key, or a partition that was attached meanwhile. Later checks of the export catch both.
            return;
        }
        long at = offset(range << RANGE_BITS);
        long bitmap = bitmaps
                ? Long.parseLong(new String(line, second + 1, line.length - second - 1, StandardCharsets.US_ASCII))
                : -1;
        ranges.putLong(at, ranges.getLong(at) + count);
        ranges.putLong(at + BITMAP, ranges.getLong(at + BITMAP) | bitmap);
    }

    /** In the whole table. It fails unless each query has run once, since rows that were not counted would seem deleted. */
    public synchronized long rows() {
        if (pendingQueries != 0) {
            throw new IllegalStateException("The ranges were not counted exactly once");
        }
        return rows;
    }

    /**
     * Whether so many scattered deletes would touch ranges that have over a quarter of all keys, because many keys begin
     * with the same integer, such as a tenant's id.
     */
    boolean areTooCrowdedFor(long deletes) {
        double all = rows();
        double touched = firsts().map(this::rows)
                .filter(keys -> keys > 1 << RANGE_BITS)
                .mapToDouble(keys -> keys * Math.min(1, deletes * (keys / all)))
                .sum();
        return touched > all / 4;
    }

    /** The first integer of each range. */
    LongStream firsts() {
        return LongStream.rangeClosed(lowest, highest).map(range -> range << RANGE_BITS);
    }

    /** Of the range with this integer, less those that were subtracted. */
    long rows(long integer) {
        return ranges.getLong(offset(integer));
    }

    /** Threads may work on different shards at once. */
    void subtract(long integer, long keys) {
        if (covers(integer)) {
            ranges.putLong(offset(integer), rows(integer) - keys);
        }
    }

    /** Whether more keys were subtracted than the range has rows. Outside its bounds the source has no rows at all. */
    boolean lacksRows(long integer) {
        return !covers(integer) || rows(integer) < 0;
    }

    /** For the range with this integer, the {@link KeyShards#bitOf} each one that no key of the source begins with. */
    long absentIntegers(long integer) {
        return covers(integer) ? ~ranges.getLong(offset(integer) + BITMAP) : -1L;
    }

    LineReader keys(List<Range> wanted) {
        return source.keys(wanted);
    }

    private boolean covers(long integer) {
        return integer >> RANGE_BITS >= lowest && integer >> RANGE_BITS <= highest;
    }

    private long offset(long integer) {
        return ((integer >> RANGE_BITS) - lowest) * RANGE;
    }

    @Override
    public void close() {
        ranges.close();
    }
}
