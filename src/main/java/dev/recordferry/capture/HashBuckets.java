package dev.recordferry.capture;

import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * For each hash bucket of a table's keys, how many rows the source lacks. Threads may count keys at once.
 *
 * <p>After few deletes, the source sends only a count for each bucket. After many, most buckets would fall short, so it
 * sends a short hash for each row. A key whose hash is not among those was deleted, and the buckets are needed only for
 * the few deleted keys that share their hash with a row that remains.
 */
final class HashBuckets implements AutoCloseable {
    private static final int MIN_BUCKETS = 256;

    /** With fewer rows in each bucket, counts would cost about as much as keys. */
    private static final int MIN_ROWS_PER_BUCKET = 8;

    /** A smaller table's keys are not worth the extra queries. */
    static final int MIN_ROWS = 100;

    /** So at most a sixteenth of the keys are read, unless a limit applies. */
    private static final int BUCKETS_PER_DELETE = 16;

    /** With fewer, the keys of the buckets that fall short would cost more than a hash for each row. */
    private static final int MIN_BUCKETS_PER_DELETE = 4;

    /** More would not fit into the memory of a query. */
    private static final int MAX_BUCKETS_AT_SOURCE = 1 << 18;

    /** Counting more takes the source much longer than sending a hash for each row, and those are short beside long keys. */
    private static final int MAX_BUCKETS_AT_SOURCE_FOR_LONG_KEYS = 1 << 14;

    private static final int MAX_BUCKETS = 1 << 19;

    /** So at most one deleted key in 32 shares its hash, unless the limit applies. */
    private static final int HASH_VALUES_PER_ROW = 32;

    private static final int MAX_HASH_VALUES = 1 << 30;

    private static final int HASHES_PER_GROUP = 1024;

    private final KeyHashes source;
    private final AtomicLongArray lacking;

    /** A bit for each hash value that a row has; null if the source sent only counts. */
    private final @Nullable MappedFile present;

    /** Queries the source, which must have at least {@link #MIN_ROWS} rows. */
    HashBuckets(KeyHashes source, long rows, long deletes, Scratch scratch) {
        this.source = source;
        long most = rows / MIN_ROWS_PER_BUCKET;
        long ideal = Math.max(MIN_BUCKETS, 2 * BUCKETS_PER_DELETE * deletes);
        int buckets = powerOfTwo(
                Math.min(ideal, most),
                source.hasLongKeys() ? MAX_BUCKETS_AT_SOURCE_FOR_LONG_KEYS : MAX_BUCKETS_AT_SOURCE);
        if (buckets >= MIN_BUCKETS_PER_DELETE * deletes) {
            lacking = new AtomicLongArray(buckets);
            present = null;
            readCounts();
        } else {
            int values = powerOfTwo(2 * HASH_VALUES_PER_ROW * rows, MAX_HASH_VALUES);
            lacking = new AtomicLongArray(powerOfTwo(most, MAX_BUCKETS));
            present = MappedFile.zeros(scratch, values / Byte.SIZE);
            readHashes(present, values);
        }
    }

    /** Rounds down. */
    private static int powerOfTwo(long wanted, int limit) {
        return Integer.highestOneBit((int) Math.min(wanted, limit));
    }

    private void readCounts() {
        source.counts(lacking.length()).forEach(line -> {
            long rows = KeyShards.leadingInteger(line, Lines.fieldStart(line, 1), line.length);
            lacking.set((int) KeyShards.leadingInteger(line), -rows);
        });
    }

    /** The bits and counts are far apart in memory, so hashes are recorded in groups, for the processor to fetch in parallel. */
    private void readHashes(MappedFile bits, int values) {
        int[] group = new int[HASHES_PER_GROUP];
        try (LineReader lines = source.bucketsOfRows(values)) {
            for (int size = read(lines, group); size > 0; size = read(lines, group)) {
                for (int i = 0; i < size; i++) {
                    int hash = group[i];
                    bits.put(hash >> 3, (byte) (bits.get(hash >> 3) | 1 << (hash & 7)));
                    int bucket = hash & (lacking.length() - 1);
                    lacking.setPlain(bucket, lacking.getPlain(bucket) - 1);
                }
            }
        }
    }

    private static int read(LineReader lines, int[] hashes) {
        for (int i = 0; i < hashes.length; i++) {
            byte[] line = lines.next();
            if (line == null) {
                return i;
            }
            hashes[i] = (int) KeyShards.leadingInteger(line);
        }
        return hashes.length;
    }

    int of(byte[] key) {
        return source.bucketOf(key, lacking.length());
    }

    /** For each key that the source would have without deletes. */
    void expect(byte[] key) {
        lacking.incrementAndGet(of(key));
    }

    /** For each expected key that turned out to be deleted. */
    void deleted(byte[] key) {
        lacking.decrementAndGet(of(key));
    }

    /** Tells whether no row has a key's hash. Empty if the source sent only counts. */
    Optional<Predicate<byte[]>> absent() {
        return Optional.ofNullable(present).map(bits -> key -> {
            int hash = source.bucketOf(key, (int) bits.size() * Byte.SIZE);
            return (bits.get(hash >> 3) & 1 << (hash & 7)) == 0;
        });
    }

    /** The buckets with deleted keys that are still to be found. */
    BitSet lacking() {
        BitSet buckets = new BitSet();
        IntStream.range(0, lacking.length())
                .filter(bucket -> lacking.get(bucket) > 0)
                .forEach(buckets::set);
        return buckets;
    }

    LineReader keys(BitSet buckets) {
        return source.keys(buckets, lacking.length());
    }

    /** Whether the deleted keys explain every count. */
    boolean addUp() {
        return IntStream.range(0, lacking.length()).allMatch(bucket -> lacking.get(bucket) == 0);
    }

    @Override
    public void close() {
        if (present != null) {
            present.close();
        }
    }
}
