package dev.recordferry.capture;

import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sparse index of state whose keys begin with an integer and are stored mostly in order. It knows only the extents:
 * the stretches of consecutive entries whose integers are in one range. A lookup reads through the extents of its range.
 * That makes it several times cheaper to build than a {@link StateIndex}, which matters when few keys are looked up.
 */
final class RangeIndex implements KeyIndex {
    /** Extents are found in blocks of this size, and end with their block. */
    private static final int BLOCK = 16 * 1024;

    /** With more, as when keys begin with a tenant's id, lookups would be slow. */
    private static final int MAX_RANGE_ENTRIES = 1024;

    /** An extent is five longs: its range, its offset, its length, its entries, and the range's extent before it. */
    private static final int EXTENT = 40;

    private static final int OFFSET = 8;
    private static final int LENGTH = 16;
    private static final int ENTRIES = 24;
    private static final int EARLIER = 32;

    /** A slot is three longs: a range, where its last extent ends in {@link #extents}, and its unseen entries. */
    private static final int SLOT = 24;

    private static final int LAST = 8;
    private static final int UNSEEN = 16;

    private final MappedFile entries;
    private final MappedFile extents;
    private final MappedFile slots;

    /** A bit for each eight bytes of entries: whether the entry there was seen, is superseded or is a tombstone. */
    private final MappedFile seen;

    private final Extent searched = new Extent();
    private long rows;

    private RangeIndex(Scratch scratch, MappedFile entries, MappedFile extents) {
        this.entries = entries;
        this.extents = extents;
        this.slots = MappedFile.zeros(scratch, (extents.size() / EXTENT * 3 / 2 + 1) * SLOT);
        this.seen = MappedFile.zeros(scratch, entries.size() / 64 + 1);
    }

    /**
     * Empty, with the entries left open, if the keys do not suit this index or the entries are not as many as they should be.
     *
     * @param baseBytes where the deltas begin. Before that, no key is repeated or deleted.
     */
    static Optional<KeyIndex> of(Scratch scratch, MappedFile entries, long count, long baseBytes) {
        Path file = scratch.newFile();
        boolean suits = Scratch.io(() -> {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                return writeExtents(entries, count, out);
            }
        });
        MappedFile extents = MappedFile.of(scratch, file);
        if (!suits) {
            extents.close();
            return Optional.empty();
        }
        RangeIndex index = new RangeIndex(scratch, entries, extents);
        if (!index.linkExtents()) {
            index.closeAllButEntries();
            return Optional.empty();
        }
        index.applyDeltas(baseBytes);
        return Optional.of(index);
    }

    private static boolean writeExtents(MappedFile entries, long count, OutputStream out) throws IOException {
        Block block = new Block();
        long extents = 0;
        for (long offset = 0; offset < entries.size(); ) {
            int length = (int) Math.min(BLOCK, entries.size() - offset);
            entries.get(offset, block.bytes, length);
            int used = block.findExtents(length, offset);
            extents += block.found;
            if (used == 0 || extents > count / 2 + 1) {
                return false;
            }
            block.writeExtents(out);
            offset += used;
        }
        return block.entries == count;
    }

    /** Every entry of the state passes through here, so the loops use nothing but arrays. */
    private static final class Block {
        private static final int LONGS = EXTENT / Long.BYTES;

        final byte[] bytes = new byte[BLOCK];
        private final long[] extents = new long[BLOCK / size((byte) 0) * LONGS];
        int found;

        /** In all blocks so far. */
        long entries;

        /** Returns where it stopped: at an entry that is cut off, or whose key is long or begins with no integer. */
        int findExtents(int length, long offset) {
            int at = 0;
            found = 0;
            for (int end = addExtent(at, length, offset); end > at; end = addExtent(at, length, offset)) {
                at = end;
            }
            return at;
        }

        private int addExtent(int start, int limit, long offset) {
            int at = start;
            int count = 0;
            long range = 0;
            for (; at < limit && bytes[at] >= 0 && at + size(bytes[at]) <= limit; at += size(bytes[at]), count++) {
                long first = KeyShards.leadingInteger(bytes, at + 1, at + 1 + (bytes[at] >> 1));
                if (first == KeyShards.NO_INTEGER || (count > 0 && first >> RANGE_BITS != range)) {
                    break;
                }
                range = first >> RANGE_BITS;
            }
            if (count > 0) {
                int field = LONGS * found++;
                extents[field++] = range;
                extents[field++] = offset + start;
                extents[field++] = (long) at - start;
                extents[field] = count;
                entries += count;
            }
            return at;
        }

        void writeExtents(OutputStream out) throws IOException {
            ByteBuffer encoded = ByteBuffer.allocate(found * EXTENT).order(ByteOrder.LITTLE_ENDIAN);
            encoded.asLongBuffer().put(extents, 0, found * LONGS);
            out.write(encoded.array());
        }
    }

    /** Of an entry whose header is this one byte. */
    private static int size(byte header) {
        return 1 + (header >> 1) + Long.BYTES;
    }

    private boolean linkExtents() {
        for (long extent = 0; extent < extents.size(); extent += EXTENT) {
            long range = extents.getLong(extent);
            long slot = slotOf(range);
            long count = extents.getLong(extent + ENTRIES);
            if (slots.getLong(slot + UNSEEN) + count > MAX_RANGE_ENTRIES) {
                return false;
            }
            extents.putLong(extent + EARLIER, slots.getLong(slot + LAST));
            slots.putLong(slot, range);
            slots.putLong(slot + LAST, extent + EXTENT);
            slots.putLong(slot + UNSEEN, slots.getLong(slot + UNSEEN) + count);
            rows += count;
        }
        return true;
    }

    private void applyDeltas(long baseBytes) {
        for (long entry = baseBytes; entry < entries.size(); entry += size(entries.get(entry))) {
            byte header = entries.get(entry);
            byte[] key = new byte[header >> 1];
            entries.get(entry + 1, key, key.length);
            rows -= see(key, entry) < 0 ? 0 : 1;
            if ((header & 1) != 0) {
                markSeen(entry, KeyShards.leadingInteger(key) >> RANGE_BITS);
                rows--;
            }
        }
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public synchronized StateIndex.Match match(byte[] key, long digest) {
        long entry = see(key, entries.size());
        if (entry < 0) {
            return StateIndex.Match.UNKNOWN;
        }
        return entries.getLong(entry + 1 + key.length) == digest ? StateIndex.Match.SAME : StateIndex.Match.DIFFERENT;
    }

    @Override
    public synchronized void markPresent(byte[] key) {
        see(key, entries.size());
    }

    /** Finds and marks the key's unseen entry before an offset. Negative if there is none. */
    private long see(byte[] key, long before) {
        long range = KeyShards.leadingInteger(key) >> RANGE_BITS;
        // Keys often come in the order of their entries.
        long entry = searched.range == range ? searched.find(key, before) : -1;
        if (entry < 0) {
            long end = slots.getLong(slotOf(range) + LAST);
            for (; entry < 0 && end > 0; end = extents.getLong(end - EXTENT + EARLIER)) {
                searched.load(end - EXTENT);
                entry = searched.find(key, before);
            }
        }
        if (entry >= 0) {
            markSeen(entry, range);
        }
        return entry;
    }

    @Override
    public void countUnseen(RangeCounter counter) {
        for (long slot = 0; slot < slots.size(); slot += SLOT) {
            if (slots.getLong(slot + UNSEEN) > 0) {
                counter.add(slots.getLong(slot) << RANGE_BITS, slots.getLong(slot + UNSEEN));
            }
        }
    }

    @Override
    public LineReader takeUnseen(LongPredicate inRange, Predicate<byte[]> wanted) {
        return new LineReader() {
            private final Extent current = new Extent();
            private long nextExtent;

            @Override
            public byte @Nullable [] next() {
                byte[] key = current.take(wanted);
                for (; key == null && nextExtent < extents.size(); nextExtent += EXTENT) {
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
        seen.close();
    }

    /** The slot of this range, or else a free one. */
    private long slotOf(long range) {
        long slot = Math.multiplyHigh((range * 0x9E3779B97F4A7C15L) >>> 1, slots.size() / SLOT * 2) * SLOT;
        while (slots.getLong(slot + LAST) != 0 && slots.getLong(slot) != range) {
            slot = slot + SLOT == slots.size() ? 0 : slot + SLOT;
        }
        return slot;
    }

    private boolean isSeen(long entry) {
        return (seen.get(entry >>> 6) & bit(entry)) != 0;
    }

    private void markSeen(long entry, long range) {
        seen.put(entry >>> 6, (byte) (seen.get(entry >>> 6) | bit(entry)));
        long unseen = slotOf(range) + UNSEEN;
        slots.putLong(unseen, slots.getLong(unseen) - 1);
    }

    private static int bit(long entry) {
        return 1 << ((entry >>> 3) & 7);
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
            offset = extents.getLong(extent + OFFSET);
            length = (int) extents.getLong(extent + LENGTH);
            next = 0;
            bytes = length > bytes.length ? new byte[length] : bytes;
            entries.get(offset, bytes, length);
        }

        /** Reads on to the key's unseen entry before an offset. Negative if there is none. */
        long find(byte[] key, long before) {
            int limit = (int) Math.max(0, Math.min(length, before - offset));
            for (int at = next; at < limit; at += size(bytes[at])) {
                if (hasKey(at, key) && !isSeen(offset + at)) {
                    next = at + size(bytes[at]);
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
                next += size(bytes[at]);
                byte[] key = Arrays.copyOfRange(bytes, at + 1, next - Long.BYTES);
                if (!isSeen(offset + at) && wanted.test(key)) {
                    markSeen(offset + at, range);
                    return key;
                }
            }
            return null;
        }
    }
}
