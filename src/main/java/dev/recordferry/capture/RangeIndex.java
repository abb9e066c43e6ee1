package dev.recordferry.capture;

import static dev.recordferry.capture.Extents.entrySize;
import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sparse index of state whose keys begin with an integer and are stored mostly in order. It knows only the {@link
 * Extents}, and a lookup reads through those of its range. That makes it several times cheaper to build than a {@link
 * StateIndex}, which matters when few keys are looked up.
 */
final class RangeIndex implements KeyIndex {
    /** With more, as when keys begin with a tenant's id, lookups would be slow. */
    private static final int MAX_RANGE_ENTRIES = 1024;

    /** In an extent: where the one before it of the same range ends, or zero. */
    private static final int EARLIER = Extents.SPARE;

    /** A slot is three longs: a range, where its last extent ends in {@link #extents}, and its rows. */
    private static final int SLOT = 24;

    private static final int LAST = 8;
    private static final int ROWS = 16;

    private static final int SEEN = 1;

    /** Superseded, or a tombstone. */
    private static final int DEAD = 2;

    private final MappedFile entries;
    private final MappedFile extents;
    private final MappedFile slots;

    /** Two bits for each eight bytes of entries: zero, or whether the entry there is {@link #SEEN} or {@link #DEAD}. */
    private final MappedFile marks;

    private final Extent searched = new Extent();
    private long rows;

    private RangeIndex(Scratch scratch, MappedFile entries, MappedFile extents) {
        this.entries = entries;
        this.extents = extents;
        this.slots = MappedFile.zeros(scratch, (extents.size() / Extents.BYTES * 3 / 2 + 1) * SLOT);
        this.marks = MappedFile.zeros(scratch, entries.size() / 32 + 1);
    }

    /**
     * Empty, with the entries left open, if the keys do not suit this index or the entries are not as many as they should be.
     *
     * @param baseBytes where the deltas begin. Before that, no key is repeated or deleted.
     */
    static Optional<KeyIndex> of(Scratch scratch, MappedFile entries, long count, long baseBytes) {
        Optional<MappedFile> extents = Extents.of(scratch, entries, count);
        if (extents.isEmpty()) {
            return Optional.empty();
        }
        RangeIndex index = new RangeIndex(scratch, entries, extents.get());
        if (!index.linkExtents()) {
            index.closeAllButEntries();
            return Optional.empty();
        }
        index.applyDeltas(baseBytes);
        return Optional.of(index);
    }

    private boolean linkExtents() {
        for (long extent = 0; extent < extents.size(); extent += Extents.BYTES) {
            long range = extents.getLong(extent);
            long slot = slotOf(range);
            long count = extents.getLong(extent + Extents.ENTRIES);
            if (slots.getLong(slot + ROWS) + count > MAX_RANGE_ENTRIES) {
                return false;
            }
            extents.putLong(extent + EARLIER, slots.getLong(slot + LAST));
            slots.putLong(slot, range);
            slots.putLong(slot + LAST, extent + Extents.BYTES);
            slots.putLong(slot + ROWS, slots.getLong(slot + ROWS) + count);
            rows += count;
        }
        return true;
    }

    private void applyDeltas(long baseBytes) {
        for (long entry = baseBytes; entry < entries.size(); entry += entrySize(entries.get(entry))) {
            byte[] key = key(entry);
            long superseded = find(key, entry);
            if (superseded >= 0) {
                markDead(superseded, key);
            }
            if ((entries.get(entry) & 1) != 0) {
                markDead(entry, key);
            }
        }
    }

    private void markDead(long entry, byte[] key) {
        mark(entry, DEAD);
        long count = slotOf(KeyShards.leadingInteger(key) >> RANGE_BITS) + ROWS;
        slots.putLong(count, slots.getLong(count) - 1);
        rows--;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public synchronized StateIndex.Match match(byte[] key, long digest) {
        long entry = see(key);
        if (entry < 0) {
            return StateIndex.Match.UNKNOWN;
        }
        return entries.getLong(entry + 1 + key.length) == digest ? StateIndex.Match.SAME : StateIndex.Match.DIFFERENT;
    }

    @Override
    public synchronized void markPresent(byte[] key) {
        see(key);
    }

    private long see(byte[] key) {
        long entry = find(key, entries.size());
        if (entry >= 0) {
            mark(entry, SEEN);
        }
        return entry;
    }

    /** The key's unmarked entry before an offset. Negative if there is none. */
    private long find(byte[] key, long before) {
        long range = KeyShards.leadingInteger(key) >> RANGE_BITS;
        // Keys often come in the order of their entries.
        long entry = searched.range == range ? searched.find(key, before) : -1;
        if (entry < 0) {
            long end = slots.getLong(slotOf(range) + LAST);
            for (; entry < 0 && end > 0; end = extents.getLong(end - Extents.BYTES + EARLIER)) {
                searched.load(end - Extents.BYTES);
                entry = searched.find(key, before);
            }
        }
        return entry;
    }

    @Override
    public void countRows(RangeCounter counter) {
        for (long slot = 0; slot < slots.size(); slot += SLOT) {
            if (slots.getLong(slot + ROWS) > 0) {
                counter.add(slots.getLong(slot) << RANGE_BITS, slots.getLong(slot + ROWS));
            }
        }
    }

    @Override
    public void forEachKey(Consumer<byte[]> action) {
        for (long entry = 0; entry < entries.size(); entry += entrySize(entries.get(entry))) {
            if (markOf(entry) != DEAD) {
                action.accept(key(entry));
            }
        }
    }

    private byte[] key(long entry) {
        byte[] key = new byte[entries.get(entry) >> 1];
        entries.get(entry + 1, key, key.length);
        return key;
    }

    @Override
    public LineReader takeUnseen(LongPredicate inRange, Predicate<byte[]> wanted) {
        return new LineReader() {
            private final Extent current = new Extent();
            private long nextExtent;

            @Override
            public byte @Nullable [] next() {
                byte[] key = current.take(wanted);
                for (; key == null && nextExtent < extents.size(); nextExtent += Extents.BYTES) {
                    if (inRange.test(extents.getLong(nextExtent) << RANGE_BITS)) {
                        current.load(nextExtent);
                        key = current.take(wanted);
                    }
                }
                return key;
            }
        };
    }

    @Override
    public void close() {
        entries.close();
        closeAllButEntries();
    }

    private void closeAllButEntries() {
        extents.close();
        slots.close();
        marks.close();
    }

    /** The slot of this range, or else a free one. */
    private long slotOf(long range) {
        long slot = Math.multiplyHigh((range * 0x9E3779B97F4A7C15L) >>> 1, slots.size() / SLOT * 2) * SLOT;
        while (slots.getLong(slot + LAST) != 0 && slots.getLong(slot) != range) {
            slot = slot + SLOT == slots.size() ? 0 : slot + SLOT;
        }
        return slot;
    }

    private int markOf(long entry) {
        return (marks.get(entry >>> 5) >> shift(entry)) & 3;
    }

    private void mark(long entry, int mark) {
        marks.put(entry >>> 5, (byte) (marks.get(entry >>> 5) | (mark << shift(entry))));
    }

    private static int shift(long entry) {
        return (int) ((entry >>> 3) & 3) * 2;
    }

    /** A copy of one extent's entries, and how far it was read. */
    private final class Extent {
        private byte[] bytes = {};
        private long range = Long.MIN_VALUE;
        private long offset;
        private int length;
        private int next;

        void load(long extent) {
            range = extents.getLong(extent);
            offset = extents.getLong(extent + Extents.OFFSET);
            length = (int) extents.getLong(extent + Extents.LENGTH);
            next = 0;
            bytes = length > bytes.length ? new byte[length] : bytes;
            entries.get(offset, bytes, length);
        }

        /** Reads on to the key's unmarked entry before an offset. Negative if there is none. */
        long find(byte[] key, long before) {
            int limit = (int) Math.max(0, Math.min(length, before - offset));
            for (int at = next; at < limit; at += entrySize(bytes[at])) {
                if (hasKey(at, key) && markOf(offset + at) == 0) {
                    next = at + entrySize(bytes[at]);
                    return offset + at;
                }
            }
            return -1;
        }

        /** Neighbours differ in their last bytes. */
        private boolean hasKey(int at, byte[] key) {
            if (bytes[at] >> 1 != key.length) {
                return false;
            }
            int i = key.length;
            while (i > 0 && bytes[at + i] == key[i - 1]) {
                i--;
            }
            return i == 0;
        }

        byte @Nullable [] take(Predicate<byte[]> wanted) {
            while (next < length) {
                int at = next;
                next += entrySize(bytes[at]);
                byte[] key = Arrays.copyOfRange(bytes, at + 1, next - Long.BYTES);
                if (wanted.test(key) && markOf(offset + at) == 0) {
                    mark(offset + at, SEEN);
                    return key;
                }
            }
            return null;
        }
    }
}
