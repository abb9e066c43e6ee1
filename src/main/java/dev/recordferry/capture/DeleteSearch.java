package dev.recordferry.capture;

import dev.recordferry.database.versions.FullScanNeededException;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.database.versions.KeyRanges.Range;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Finds the deleted keys of a table that has fewer rows than expected, in the cheapest of three ways:
 *
 * <ol>
 *   <li>Dense integer keys are counted by ranges. Keys are read only where the {@link RangeCounts} do not tell which are gone.
 *   <li>Other keys are counted by hash buckets, and read for the buckets that fall short. That needs the whole state.
 *   <li>All keys are read.
 * </ol>
 *
 * <p>The first and the last fetch only the shards of the state that fall short.
 */
public final class DeleteSearch {
    /** The table in the snapshot. */
    public interface Source {
        long rows();

        /** All its keys, as they are exported. */
        LineReader keys();

        /** Empty if the exported keys cannot be counted by ranges. */
        Optional<RangeCounts> ranges();

        /** Empty if the source cannot compute the hashes of the exported keys. */
        Optional<KeyHashes> hashes();
    }

    private static final int RANGES_PER_QUERY = 20_000;

    /** So at most a sixteenth of the keys are read, unless a limit applies. */
    private static final int BUCKETS_PER_DELETE = 16;

    /** More would not fit into a server's default memory for a query. */
    private static final int MAX_BUCKETS = 1 << 16;

    /** With fewer rows in each bucket, counts would cost about as much as keys. */
    private static final int MIN_ROWS_PER_BUCKET = 8;

    private static final int MIN_BUCKETS = 256;

    private final TableName table;
    private final ShardedIndex last;
    private final long[] expected;
    private final long[] now;
    private final AtomicLongArray found;
    private final Source source;
    private final Scratch scratch;
    private final Spool deleted;

    /** @param expected the rows that each shard would have without deletes */
    DeleteSearch(TableName table, ShardedIndex last, long[] expected, Source source, Scratch scratch) {
        this.table = table;
        this.last = last;
        this.expected = expected;
        this.now = new long[expected.length];
        this.found = new AtomicLongArray(expected.length);
        this.source = source;
        this.scratch = scratch;
        this.deleted = new Spool(scratch);
    }

    /**
     * @param added the keys that the state lacks
     * @throws FullScanNeededException unless the deleted keys explain the counts exactly
     */
    LineReader find(Spool added) {
        source.ranges().ifPresentOrElse(counts -> byRanges(counts, added), () -> byHashesOrKeys(added));
        if (allShards().anyMatch(shard -> expected[shard] - found.get(shard) != now[shard])) {
            throw FullScanNeededException.countMismatch(table);
        }
        return deleted.read().thenRun(deleted::close);
    }

    /** In each shard, after {@link #find}. */
    long[] rowsNow() {
        return now;
    }

    private void byHashesOrKeys(Spool added) {
        JitPolicy.expect(source.rows());
        long deletes = LongStream.of(expected).sum() - source.rows();
        long ideal = Math.max(MIN_BUCKETS, 2 * BUCKETS_PER_DELETE * deletes);
        int buckets = Integer.highestOneBit(
                (int) Math.min(ideal, Math.min(MAX_BUCKETS, source.rows() / MIN_ROWS_PER_BUCKET)));
        long shardsNeeded = deletes + allShards().filter(last::isLoaded).count();
        Optional<KeyHashes> hashes = deletes > 0 && buckets >= 2 * deletes && 2 * shardsNeeded >= now.length
                ? source.hashes()
                : Optional.empty();
        hashes.ifPresentOrElse(found -> byHashes(found, buckets, added), this::byKeys);
    }

    private void byHashes(KeyHashes hashes, int buckets, Spool added) {
        AtomicLongArray lacking = new AtomicLongArray(buckets);
        hashes.counts(buckets).forEach(line -> {
            long rows = KeyShards.leadingInteger(line, Lines.fieldStart(line, 1), line.length);
            lacking.set((int) KeyShards.leadingInteger(line), -rows);
        });
        Consumer<byte[]> count = key -> lacking.incrementAndGet(hashes.bucketOf(key, buckets));
        added.read().forEach(count);
        last.forEach(allShards(), shard -> last.shard(shard).forEachKey(count));

        BitSet wanted = new BitSet();
        IntStream.range(0, buckets).filter(bucket -> lacking.get(bucket) > 0).forEach(wanted::set);
        hashes.keys(wanted, buckets)
                .forEach(key -> last.shard(last.shards().of(key)).markPresent(key));
        collectUnseen(
                allShards(),
                KeyIndex.ALL_INTEGERS,
                key -> wanted.get(hashes.bucketOf(key, buckets)),
                key -> lacking.decrementAndGet(hashes.bucketOf(key, buckets)));
        if (IntStream.range(0, buckets).anyMatch(bucket -> lacking.get(bucket) != 0)) {
            throw FullScanNeededException.countMismatch(table);
        }
        Arrays.setAll(now, shard -> expected[shard] - found.get(shard));
    }

    private void byKeys() {
        try (Spool keys = new Spool(scratch)) {
            source.keys().forEach(key -> {
                now[last.shards().of(key)]++;
                keys.add(key);
            });
            last.forEach(shortShards(), last::shard);
            markPresent(keys.read());
        }
        collectUnseen(shortShards(), KeyIndex.ALL_INTEGERS, key -> true, key -> {});
    }

    private void byRanges(RangeCounts counts, Spool added) {
        try (counts) {
            counts.firsts().forEach(first -> now[last.shards().ofInteger(first)] += counts.rows(first));
            collectUnseen(
                    shortShards(),
                    counts::absentIntegers,
                    key -> true,
                    key -> counts.subtract(KeyShards.leadingInteger(key), -1));
            if (shortShards().findAny().isPresent()) {
                byKeysOfShortRanges(counts, added);
            }
        }
    }

    /** Finds the deleted rows that share their integer with a row that remains, or for which no bitmaps were asked. */
    private void byKeysOfShortRanges(RangeCounts counts, Spool added) {
        added.read().forEach(key -> counts.subtract(KeyShards.leadingInteger(key), 1));
        last.forEach(shortShards(), shard -> last.shard(shard).countRows(counts::subtract));
        Iterator<Long> lacking = counts.firsts().filter(counts::lacksRows).iterator();
        List<Range> wanted = new ArrayList<>();
        while (lacking.hasNext()) {
            long first = lacking.next();
            wanted.add(new Range(first, first + (1 << KeyRanges.RANGE_BITS) - 1));
            if (wanted.size() == RANGES_PER_QUERY || !lacking.hasNext()) {
                markPresent(counts.keys(wanted));
                wanted.clear();
            }
        }
        collectUnseen(shortShards(), first -> counts.lacksRows(first) ? -1L : 0, key -> true, key -> {});
    }

    private IntStream allShards() {
        return IntStream.range(0, now.length);
    }

    private IntStream shortShards() {
        return allShards().filter(this::isShort);
    }

    /** Whether it lacks more rows than were found so far. */
    private boolean isShort(int shard) {
        return now[shard] < expected[shard] - found.get(shard);
    }

    private void markPresent(LineReader keys) {
        keys.forEach(key -> {
            int shard = last.shards().of(key);
            if (isShort(shard)) {
                last.shard(shard).markPresent(key);
            }
        });
    }

    /** Takes as deleted what {@link KeyIndex#takeUnseen} gives. */
    private void collectUnseen(
            IntStream shards, LongUnaryOperator integers, Predicate<byte[]> gone, Consumer<byte[]> each) {
        last.forEach(
                shards,
                shard -> last.shard(shard).takeUnseen(integers, gone).forEach(key -> {
                    deleted.add(key);
                    found.incrementAndGet(shard);
                    each.accept(key);
                }));
    }
}
