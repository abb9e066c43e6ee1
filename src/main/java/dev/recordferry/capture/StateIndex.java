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
import org.jspecify.annotations.Nullable;

/**
 * A table's last state, outside the heap, for ticking rows off against. What is not ticked off in the end is gone.
 *
 * <p>Entries lie in the order in which the rows were read, and a table mostly reads in the same order again. So a row is
 * first held against the entry after the last one matched, and only looked up by its key if that fails.
 */
public final class StateIndex implements AutoCloseable {
    /** What the state knows of a row. */
    public enum Match {
        SAME,
        DIFFERENT,
        UNKNOWN
    }

    /** A slot holds an entry's offset plus one in this many bits, and some bits of its key's hash above them. */
    private static final int OFFSET_BITS = 40;

    private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
    private static final int AT_ONCE = 256;

    private final Hasher64 hasher = Hashing.komihash5_0(new SplittableRandom().nextLong());
    private final MappedFile entries;
    private final MappedFile slots;

    /** A byte for each eight of the entries: whether the entry there is ticked off, overridden or a delete. */
    private final MappedFile settled;

    /** Keeps the compiler from dropping the reads that only warm the cache. */
    @SuppressWarnings("UnusedVariable")
    private long warmed;

    /** @param file entries as {@link StateEntryWriter} writes them, decompressed; it is taken over */
    public StateIndex(Scratch scratch, Path file, long count) {
        entries = MappedFile.of(scratch, file);
        slots = MappedFile.zeros(scratch, (count + count / 2 + 8) * 8);
        settled = MappedFile.zeros(scratch, entries.size() / 8 + 1);
        index(count);
    }

    /** Ticks rows off. Each thread needs its own. */
    public final class Cursor {
        private long next;

        public Match match(Row row, long digest) {
            if (next < entries.size()) {
                long end = end(next);
                if (entries.getLong(end - 8) == digest && settled.get(next >>> 3) == 0) {
                    settle(next);
                    next = end;
                    return Match.SAME;
                }
            }
            if (entries.size() == 0) {
                return Match.UNKNOWN;
            }
            byte[] key = row.keyLine();
            long entry = entryIn(slots.getLong(slotOf(key, hasher.hashBytesToLong(key))));
            if (entry < 0 || (header(entry) & 1) != 0) {
                return Match.UNKNOWN;
            }
            settle(entry);
            next = end(entry);
            return entries.getLong(next - 8) == digest ? Match.SAME : Match.DIFFERENT;
        }
    }

    /** The keys that were not ticked off. */
    public LineReader remaining() {
        return new LineReader() {
            private long next;

            @Override
            public byte @Nullable [] next() {
                while (next < entries.size()) {
                    long entry = next;
                    next = end(entry);
                    if (settled.get(entry >>> 3) == 0) {
                        return key(entry);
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
        settled.close();
    }

    /** Slots are far apart, so a group of them is touched first, which lets the memory fetch them side by side. */
    private void index(long count) {
        long[] offsets = new long[AT_ONCE];
        long[] hashes = new long[AT_ONCE];
        byte[] key = new byte[64];
        long indexed = 0;
        long entry = 0;
        while (entry < entries.size() && indexed < count) {
            int group = 0;
            for (; group < AT_ONCE && entry < entries.size() && indexed < count; group++, indexed++) {
                int header = entries.size() - entry > 8 ? header(entry) : -1;
                int length = header >>> 1;
                if (length > Limits.KEY_BYTES || end(entry) > entries.size()) {
                    throw notState(count);
                }
                key = length > key.length ? new byte[length] : key;
                entries.get(entry + width(header), key, length);
                offsets[group] = entry;
                hashes[group] = hasher.hashBytesToLong(key, 0, length);
                if ((header & 1) != 0) {
                    settle(entry);
                }
                entry += width(header) + length + 8L;
            }
            long touched = 0;
            for (int i = 0; i < group; i++) {
                touched += slots.getLong(home(hashes[i]));
            }
            warmed += touched;
            for (int i = 0; i < group; i++) {
                insert(offsets[i], hashes[i]);
            }
        }
        if (indexed != count || entry != entries.size()) {
            throw notState(count);
        }
    }

    private static FerryException notState(long count) {
        return new FerryException("The exporter's state does not hold the " + count + " entries that its manifest says."
                + " Start afresh with `export --restart` and then `import --resync`.");
    }

    private void insert(long entry, long hash) {
        long slot = home(hash);
        for (long held = slots.getLong(slot); held != 0; held = slots.getLong(slot)) {
            if (tagged(held, hash) && Arrays.equals(key(entryIn(held)), key(entry))) {
                settle(entryIn(held));
                break;
            }
            slot = after(slot);
        }
        slots.putLong(slot, (hash << OFFSET_BITS) | (entry + 1));
    }

    /** The slot of this key, or else a free one. */
    private long slotOf(byte[] key, long hash) {
        long slot = home(hash);
        for (long held = slots.getLong(slot); held != 0; held = slots.getLong(slot)) {
            if (tagged(held, hash) && Arrays.equals(key(entryIn(held)), key)) {
                break;
            }
            slot = after(slot);
        }
        return slot;
    }

    private long home(long hash) {
        return Math.multiplyHigh(hash >>> 1, slots.size() >>> 2) << 3;
    }

    private long after(long slot) {
        return slot + 8 == slots.size() ? 0 : slot + 8;
    }

    private static boolean tagged(long held, long hash) {
        return (held & ~OFFSET_MASK) == hash << OFFSET_BITS;
    }

    private static long entryIn(long held) {
        return (held & OFFSET_MASK) - 1;
    }

    private void settle(long entry) {
        settled.put(entry >>> 3, (byte) 1);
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
