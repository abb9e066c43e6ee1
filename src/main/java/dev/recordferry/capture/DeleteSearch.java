package dev.recordferry.capture;

import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.database.versions.KeyRanges.Range;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Finds the deleted keys of a table that has fewer rows than expected. Dense integer keys are counted by ranges, and
 * keys are read only where the {@link RangeCounts} do not tell which are gone. Of any other table, all keys are read.
 * Either way, only the shards of the state that fall short are fetched.
 */
public final class DeleteSearch {
    /** The table in the snapshot. */
    public interface Source {
        long rows();

        /** All its keys, as they are exported. */
        LineReader keys();

        /** Empty if the exported keys cannot be counted by ranges. */
        Optional<RangeCounts> ranges();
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
     * @param written the keys that were compared already
     * @throws CountMismatchException unless the deleted keys explain the counts exactly
     */
    LineReader find(Spool written) {
        source.ranges().ifPresentOrElse(counts -> byRanges(counts, written), this::byKeys);
        if (IntStream.range(0, now.length).anyMatch(shard -> expected[shard] - found.get(shard) != now[shard])) {
            throw new CountMismatchException(table);
        }
        return deleted.read().thenRun(deleted::close);
    }

    /** In each shard, after {@link #find}. */
    long[] rowsNow() {
        return now;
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
        collectUnseen(first -> true, first -> true, key -> {});
    }

    private void byRanges(RangeCounts counts, Spool written) {
        try (counts) {
            counts.firsts().forEach(first -> now[last.shards().ofInteger(first)] += counts.rows(first));
            written.read().forEach(key -> counts.subtract(KeyShards.leadingInteger(key), 1));
            last.forEach(shortShards(), shard -> last.shard(shard).countUnseen(counts::subtract));
            collectUnseen(
                    counts::lacksRows, counts::isAbsent, key -> counts.subtract(KeyShards.leadingInteger(key), -1));

            // What is still missing shares its integer with a row that remains, or no bitmaps were asked for.
            Iterator<Long> lacking = counts.firsts().filter(counts::lacksRows).iterator();
            if (lacking.hasNext()) {
                List<Range> wanted = new ArrayList<>();
                while (lacking.hasNext()) {
                    long first = lacking.next();
                    wanted.add(new Range(first, first + (1 << KeyRanges.RANGE_BITS) - 1));
                    if (wanted.size() == RANGES_PER_QUERY || !lacking.hasNext()) {
                        markPresent(counts.keys(wanted));
                        wanted.clear();
                    }
                }
                collectUnseen(counts::lacksRows, first -> true, key -> {});
            }
        }
    }

    private IntStream shortShards() {
        return IntStream.range(0, now.length).filter(this::isShort);
    }

    private boolean isShort(int shard) {
        return now[shard] < expected[shard];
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
    private void collectUnseen(LongPredicate inRange, LongPredicate gone, Consumer<byte[]> each) {
        last.forEach(
                shortShards(),
                shard -> last.shard(shard).takeUnseen(inRange, gone).forEach(key -> {
                    deleted.add(key);
                    found.incrementAndGet(shard);
                    each.accept(key);
                }));
    }
}
