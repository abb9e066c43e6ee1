package dev.recordferry.capture;

import static dev.recordferry.capture.Extents.entrySize;
import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sparse index of a base whose keys begin with an integer and are stored mostly in order. It knows only the {@link
 * Extents}, and a lookup reads through those that have its integer. That makes it several times cheaper to build than a
 * {@link StateIndex}, which matters when few keys are looked up. A base has no key twice, and no tombstones.
 */
final class RangeIndex implements KeyIndex {
    private final MappedFile entries;
    private final Extents extents;

    /** A bit for each eight bytes of entries: whether the entry there was seen. */
    private final MappedFile seen;

    private final long rows;
    private final byte[] searched = new byte[Extents.MAX_LENGTH];

    private RangeIndex(Scratch scratch, MappedFile entries, Extents extents, long rows) {
        this.entries = entries;
        this.extents = extents;
        this.rows = rows;
        this.seen = MappedFile.zeros(scratch, entries.size() / 64 + 1);
    }

    /**
     * Empty if the keys do not suit this index, or the entries are not as many as they should be.
     *
     * @param file decompressed entries. Closing the index deletes it.
     */
    static Optional<RangeIndex> of(Scratch scratch, Path file, long count) {
        return ExtentFinder.find(scratch, file, count)
                .map(extents -> new RangeIndex(scratch, MappedFile.of(scratch, file), extents, count));
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public synchronized StateIndex.Match match(byte[] key, long digest) {
        long entry = find(key);
        if (entry < 0) {
            return StateIndex.Match.UNKNOWN;
        }
        markSeen(entry);
        return entries.getLong(entry + 1 + key.length) == digest ? StateIndex.Match.SAME : StateIndex.Match.DIFFERENT;
    }

    @Override
    public void markPresent(byte[] key) {
        match(key, 0);
    }

    synchronized boolean contains(byte[] key) {
        return find(key) >= 0;
    }

    /** The offset of the key's entry; negative if there is none. */
    private long find(byte[] key) {
        long integer = KeyShards.leadingInteger(key);
        for (long extent = extents.first(integer >> RANGE_BITS); extent >= 0; extent = extents.next(extent)) {
            if ((extents.integers(extent) & KeyShards.bitOf(integer)) != 0) {
                entries.get(extents.offset(extent), searched, extents.length(extent));
                int at = indexOf(key, extents.length(extent));
                if (at >= 0) {
                    return extents.offset(extent) + at;
                }
            }
        }
        return -1;
    }

    /** Neighbouring keys differ at their ends, so those are compared first. */
    private int indexOf(byte[] key, int length) {
        for (int at = 0; at < length; at += entrySize(searched[at])) {
            int end = at + 1 + key.length;
            if (searched[at] >> 1 == key.length
                    && searched[end - 1] == key[key.length - 1]
                    && Arrays.equals(searched, at + 1, end, key, 0, key.length)) {
                return at;
            }
        }
        return -1;
    }

    @Override
    public void countRows(RangeCounter counter) {
        for (long extent = 0; extent < extents.count(); extent++) {
            counter.add(extents.range(extent) << RANGE_BITS, extents.entries(extent));
        }
    }

    @Override
    public void forEachKey(Consumer<byte[]> action) {
        for (long entry = 0; entry < entries.size(); entry += entrySize(entries.get(entry))) {
            action.accept(key(entry));
        }
    }

    @Override
    public LineReader takeUnseen(LongUnaryOperator integers, Predicate<byte[]> wanted) {
        return new LineReader() {
            private long nextExtent;
            private long entry;
            private long end;
            private long wantedIntegers;

            @Override
            public byte @Nullable [] next() {
                while (entry < end || openNextExtent()) {
                    long at = entry;
                    entry += entrySize(entries.get(at));
                    byte[] key = isSeen(at) ? null : key(at);
                    if (key != null
                            && (wantedIntegers & KeyShards.bitOf(KeyShards.leadingInteger(key))) != 0
                            && wanted.test(key)) {
                        markSeen(at);
                        return key;
                    }
                }
                return null;
            }

            private boolean openNextExtent() {
                while (nextExtent < extents.count()) {
                    long extent = nextExtent++;
                    wantedIntegers = integers.applyAsLong(extents.range(extent) << RANGE_BITS);
                    if ((wantedIntegers & extents.integers(extent)) != 0) {
                        entry = extents.offset(extent);
                        end = entry + extents.length(extent);
                        return true;
                    }
                }
                return false;
            }
        };
    }

    private byte[] key(long entry) {
        byte[] key = new byte[entries.get(entry) >> 1];
        entries.get(entry + 1, key, key.length);
        return key;
    }

    @Override
    public void close() {
        entries.close();
        extents.close();
        seen.close();
    }

    private boolean isSeen(long entry) {
        return (seen.get(entry >>> 6) & seenBit(entry)) != 0;
    }

    private void markSeen(long entry) {
        seen.put(entry >>> 6, (byte) (seen.get(entry >>> 6) | seenBit(entry)));
    }

    private static int seenBit(long entry) {
        return 1 << ((entry >>> 3) & 7);
    }
}
