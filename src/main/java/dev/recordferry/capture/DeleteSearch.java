package dev.recordferry.capture;

import dev.recordferry.database.versions.FullScanNeededException;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.database.versions.KeyRanges.Range;
import dev.recordferry.model.LineReader;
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
 *   <li>Other keys, and those of crowded ranges, are counted by {@link HashBuckets}, and read for the buckets that fall
 *       short. That needs the whole state.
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
        hashes().ifPresentOrElse(hashes -> byHashes(hashes, added), this::byKeys);
    }

    /** Empty unless they are worth the whole state: at least half of it must be needed in any case. */
    private Optional<KeyHashes> hashes() {
        long all = LongStream.of(expected).sum();
        long loaded = allShards()
                .filter(last::isLoaded)
                .mapToLong(shard -> expected[shard])
                .sum();
        double needed = loaded + (double) missing() * all / expected.length;
        return missing() > 0 && source.rows() >= HashBuckets.MIN_ROWS && 2 * needed >= all
                ? source.hashes()
                : Optional.empty();
    }

    /** The deleted rows that are still to be found. */
    private long missing() {
        return allShards()
                        .mapToLong(shard -> expected[shard] - found.get(shard))
                        .sum()
                - source.rows();
    }

    private void byHashes(KeyHashes hashes, Spool added) {
        JitPolicy.expect(source.rows());
        try (HashBuckets buckets = new HashBuckets(hashes, source.rows(), missing(), scratch)) {
            added.read().forEach(buckets::expect);
            deleted.read().forEach(buckets::deleted);
            last.forEach(allShards(), shard -> last.shard(shard).forEachKey(buckets::expect));
            buckets.absent()
                    .ifPresent(gone -> collectUnseen(allShards(), KeyIndex.ALL_INTEGERS, gone, buckets::deleted));

            BitSet lacking = buckets.lacking();
            if (!lacking.isEmpty()) {
                buckets.keys(lacking)
                        .forEach(key -> last.shard(last.shards().of(key)).markPresent(key));
                collectUnseen(
                        allShards(), KeyIndex.ALL_INTEGERS, key -> lacking.get(buckets.of(key)), buckets::deleted);
            }
            if (!buckets.addUp()) {
                throw FullScanNeededException.countMismatch(table);
            }
        }
        Arrays.setAll(now, shard -> expected[shard] - found.get(shard));
    }

    private void byKeys() {
        JitPolicy.expect(source.rows());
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
                Optional<KeyHashes> better = counts.areTooCrowdedFor(missing()) ? hashes() : Optional.empty();
                better.ifPresentOrElse(hashes -> byHashes(hashes, added), () -> byKeysOfShortRanges(counts, added));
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
