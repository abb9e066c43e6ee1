package dev.recordferry.capture;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Row;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An off-heap hash index of a table's previous state. Each row that is read marks its entry as seen, and the entries
 * that remain unseen are the deleted rows.
 *
 * <p>Entries are stored in the order in which the rows were read, and a table is mostly read in the same order again.
 * So a row is first compared with the entry after the last match, and looked up by its key only if that fails.
 */
public final class StateIndex implements KeyIndex {
    /** The result of comparing a row with its entry. */
    public enum Match {
        SAME,
        DIFFERENT,
        UNKNOWN
    }

    /** A slot holds an entry's offset plus one in this many bits, and some bits of its key's hash above them. */
    private static final int OFFSET_BITS = 40;

    private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
    private static final int PREFETCH_GROUP = 256;

    private static final byte SEEN = 1;

    /** Superseded, or a tombstone. */
    private static final byte DEAD = 2;

    private final Hasher64 hasher = Hashing.komihash5_0(new SplittableRandom().nextLong());
    private final MappedFile entries;
    private final MappedFile slots;

    /** A byte for each eight bytes of entries: zero, or whether the entry there is {@link #SEEN} or {@link #DEAD}. */
    private final MappedFile seen;

    private final Cursor presentKeys = new Cursor();
    private long rows;

    /** Keeps the JIT compiler from removing the reads that only prefetch. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    /** @param file entries as {@link StateEntryWriter} writes them, decompressed. Closing the index deletes it. */
    public StateIndex(Scratch scratch, Path file, long count) {
        entries = MappedFile.of(scratch, file);
        slots = MappedFile.zeros(scratch, (count + count / 2 + 8) * 8);
        seen = MappedFile.zeros(scratch, entries.size() / 8 + 1);
        index(count);
    }

    /** Compares rows with their entries, and marks those as seen. Each thread needs its own. */
    public final class Cursor {
        private long next;

        public Match match(Row row, long digest) {
            if (next < entries.size()) {
                long end = end(next);
                if (entries.getLong(end - 8) == digest && seen.get(next >>> 3) == 0) {
                    markSeen(next);
                    next = end;
                    return Match.SAME;
                }
            }
            long entry = entries.size() == 0 ? -1 : find(row.keyLine());
            if (entry >= 0) {
                next = end(entry);
            }
            return compare(entry, digest);
        }

        private void markPresent(byte[] key) {
            boolean isNext = next < entries.size() && seen.get(next >>> 3) == 0 && Arrays.equals(key(next), key);
            long entry = isNext ? next : find(key);
            if (entry >= 0) {
                markSeen(entry);
                next = end(entry);
            }
        }
    }

    @Override
    public void markPresent(byte[] key) {
        presentKeys.markPresent(key);
    }

    /** As a {@link Cursor} does, for keys that come in no order. */
    @Override
    public Match match(byte[] key, long digest) {
        return compare(find(key), digest);
    }

    /** True for a deleted key too. */
    boolean hasEntry(byte[] key) {
        return slots.getLong(slotOf(key, hasher.hashBytesToLong(key))) != 0;
    }

    /** Gives each key once, the deleted ones too. */
    void forEachKeyWithEntry(Consumer<byte[]> action) {
        for (long slot = 0; slot < slots.size(); slot += 8) {
            if (slots.getLong(slot) != 0) {
                action.accept(key(entryIn(slots.getLong(slot))));
            }
        }
    }

    /** Negative if the key is unknown or deleted. */
    private long find(byte[] key) {
        long entry = entryIn(slots.getLong(slotOf(key, hasher.hashBytesToLong(key))));
        return entry < 0 || isTombstone(entry) ? -1 : entry;
    }

    private Match compare(long entry, long digest) {
        if (entry < 0) {
            return Match.UNKNOWN;
        }
        markSeen(entry);
        return entries.getLong(end(entry) - 8) == digest ? Match.SAME : Match.DIFFERENT;
    }

    @Override
    public long rows() {
        return rows;
    }

    /** The keys that were not seen. Reading one marks it as seen. */
    public LineReader remaining() {
        return takeUnseen(ALL_INTEGERS, key -> true);
    }

    @Override
    public void countRows(RangeCounter counter) {
        forEachKey(key -> counter.add(KeyShards.leadingInteger(key), 1));
    }

    @Override
    public void forEachKey(Consumer<byte[]> action) {
        for (long entry = 0; entry < entries.size(); entry = end(entry)) {
            if (seen.get(entry >>> 3) != DEAD) {
                action.accept(key(entry));
            }
        }
    }

    @Override
    public LineReader takeUnseen(LongUnaryOperator integers, Predicate<byte[]> wanted) {
        return new LineReader() {
            private final byte[] start = new byte[20];
            private long next;

            @Override
            public byte @Nullable [] next() {
                while (next < entries.size()) {
                    long entry = next;
                    int header = header(entry);
                    next += width(header) + (header >>> 1) + 8L;
                    if (seen.get(entry >>> 3) == 0) {
                        int length = Math.min(start.length, header >>> 1);
                        entries.get(entry + width(header), start, length);
                        long first = KeyShards.leadingInteger(start, 0, length);
                        byte[] key = (integers.applyAsLong(first) & KeyShards.bitOf(first)) != 0 ? key(entry) : null;
                        if (key != null && wanted.test(key)) {
                            markSeen(entry);
                            return key;
                        }
                    }
                }
                return null;
            }
        };
    }

    @Override
    public void close() {
        entries.close();
        slots.close();
        seen.close();
    }

    /** Slots are far apart in memory, so each group is read first, for the processor to prefetch in parallel. */
    private void index(long count) {
        long[] offsets = new long[PREFETCH_GROUP];
        long[] hashes = new long[PREFETCH_GROUP];
        byte[] key = new byte[64];
        long indexed = 0;
        long entry = 0;
        while (entry < entries.size() && indexed < count) {
            int group = 0;
            for (; group < PREFETCH_GROUP && entry < entries.size() && indexed < count; group++, indexed++) {
                int header = entries.size() - entry > 8 ? header(entry) : -1;
                int length = header >>> 1;
                if (length > Limits.KEY_BYTES || end(entry) > entries.size()) {
                    throw invalidState(count);
                }
                key = length > key.length ? new byte[length] : key;
                entries.get(entry + width(header), key, length);
                offsets[group] = entry;
                hashes[group] = hasher.hashBytesToLong(key, 0, length);
                if ((header & 1) != 0) {
                    seen.put(entry >>> 3, DEAD);
                } else {
                    rows++;
                }
                entry += width(header) + length + 8L;
            }
            long touched = 0;
            for (int i = 0; i < group; i++) {
                touched += slots.getLong(homeSlot(hashes[i]));
            }
            prefetched += touched;
            for (int i = 0; i < group; i++) {
                insert(offsets[i], hashes[i]);
            }
        }
        if (indexed != count || entry != entries.size()) {
            throw invalidState(count);
        }
    }

    static FerryException invalidState(long count) {
        return new FerryException(
                "The exporter's state does not hold the " + count + " entries that its manifest says",
                "Start afresh with `export --restart` and then `import --resync`.");
    }

    private void insert(long entry, long hash) {
        long slot = homeSlot(hash);
        for (long occupant = slots.getLong(slot); occupant != 0; occupant = slots.getLong(slot)) {
            if (hasSameTag(occupant, hash) && Arrays.equals(key(entryIn(occupant)), key(entry))) {
                rows -= isTombstone(entryIn(occupant)) ? 0 : 1;
                seen.put(entryIn(occupant) >>> 3, DEAD);
                break;
            }
            slot = nextSlot(slot);
        }
        slots.putLong(slot, (hash << OFFSET_BITS) | (entry + 1));
    }

    /** The slot of this key, or else a free one. */
    private long slotOf(byte[] key, long hash) {
        long slot = homeSlot(hash);
        for (long occupant = slots.getLong(slot); occupant != 0; occupant = slots.getLong(slot)) {
            if (hasSameTag(occupant, hash) && Arrays.equals(key(entryIn(occupant)), key)) {
                break;
            }
            slot = nextSlot(slot);
        }
        return slot;
    }

    private long homeSlot(long hash) {
        return Math.multiplyHigh(hash >>> 1, slots.size() >>> 2) << 3;
    }

    private long nextSlot(long slot) {
        return slot + 8 == slots.size() ? 0 : slot + 8;
    }

    private static boolean hasSameTag(long occupant, long hash) {
        return (occupant & ~OFFSET_MASK) == hash << OFFSET_BITS;
    }

    private static long entryIn(long occupant) {
        return (occupant & OFFSET_MASK) - 1;
    }

    private boolean isTombstone(long entry) {
        return (header(entry) & 1) != 0;
    }

    private void markSeen(long entry) {
        seen.put(entry >>> 3, SEEN);
    }

    private int header(long entry) {
        int header = 0;
        for (int i = 0; i < 4; i++) {
            byte b = entries.get(entry + i);
            header |= (b & 0x7f) << (7 * i);
            if (b >= 0) {
                return header;
            }
        }
        return -1;
    }

    private static int width(int header) {
        return (38 - Integer.numberOfLeadingZeros(header | 1)) / 7;
    }

    private long end(long entry) {
        int header = header(entry);
        return entry + width(header) + (header >>> 1) + 8;
    }

    private byte[] key(long entry) {
        int header = header(entry);
        byte[] key = new byte[header >>> 1];
        entries.get(entry + width(header), key, key.length);
        return key;
    }
}
