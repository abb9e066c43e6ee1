package dev.recordferry.capture;

import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.util.Optional;

/**
 * The extents of a base, numbered from zero: short stretches of consecutive entries whose keys begin with integers of one
 * range. A hash table leads from a range to the list of its extents.
 */
final class Extents implements AutoCloseable {
    /** An extent is stored as its range, its {@link #position}, its {@link #integers}, and a long for the list. */
    static final int LONGS = 4;

    static final int BYTES = LONGS * Long.BYTES;

    /** Few, since a lookup reads through them. */
    static final int MAX_ENTRIES = 32;

    static final int MAX_LENGTH = MAX_ENTRIES * entrySize(Byte.MAX_VALUE);

    private static final int POSITION = 8;
    private static final int INTEGERS = 16;
    private static final int NEXT = 24;

    /** With more, as when keys begin with a tenant's id, lookups would be slow. */
    private static final int MAX_RANGE_ENTRIES = 1024;

    /** A slot is three longs: a range, its first extent, and its entries, which are none in a free slot. */
    private static final int SLOT = 24;

    private static final int FIRST = 8;
    private static final int ENTRIES = 16;

    private final MappedFile file;
    private final MappedFile slots;

    private Extents(MappedFile file, MappedFile slots) {
        this.file = file;
        this.slots = slots;
    }

    /**
     * Empty, with the file closed, if a range has too many entries.
     *
     * @param maxRanges at least as many as there are different ranges
     */
    static Optional<Extents> of(Scratch scratch, MappedFile file, long maxRanges) {
        Extents extents = new Extents(file, MappedFile.zeros(scratch, (maxRanges * 3 / 2 + 1) * SLOT));
        for (long extent = extents.count() - 1; extent >= 0; extent--) {
            if (extents.link(extent) > MAX_RANGE_ENTRIES) {
                extents.close();
                return Optional.empty();
            }
        }
        return Optional.of(extents);
    }

    /** Makes it the first of its range, and returns how many entries that range then has. */
    private long link(long extent) {
        long range = range(extent);
        long slot = slotOf(range);
        long entries = slots.getLong(slot + ENTRIES) + entries(extent);
        file.putLong(extent * BYTES + NEXT, firstIn(slot));
        slots.putLong(slot, range);
        slots.putLong(slot + FIRST, extent);
        slots.putLong(slot + ENTRIES, entries);
        return entries;
    }

    /** Of an entry whose header is this one byte. */
    static int entrySize(byte header) {
        return 1 + (header >> 1) + Long.BYTES;
    }

    /** Packs what {@link #offset}, {@link #length} and {@link #entries} return. */
    static long position(long offset, int length, int entries) {
        return offset << 24 | (long) length << 8 | entries;
    }

    long count() {
        return file.size() / BYTES;
    }

    long range(long extent) {
        return file.getLong(extent * BYTES);
    }

    long offset(long extent) {
        return file.getLong(extent * BYTES + POSITION) >>> 24;
    }

    /** In bytes. */
    int length(long extent) {
        return (int) (file.getLong(extent * BYTES + POSITION) >>> 8) & 0xffff;
    }

    int entries(long extent) {
        return (int) file.getLong(extent * BYTES + POSITION) & 0xff;
    }

    /** Has the {@link KeyShards#bitOf} each integer that one of its keys begins with. */
    long integers(long extent) {
        return file.getLong(extent * BYTES + INTEGERS);
    }

    /** Negative if the range has none. */
    long first(long range) {
        return firstIn(slotOf(range));
    }

    /** Of the same range; negative after the last. */
    long next(long extent) {
        return file.getLong(extent * BYTES + NEXT);
    }

    private long firstIn(long slot) {
        return slots.getLong(slot + ENTRIES) == 0 ? -1 : slots.getLong(slot + FIRST);
    }

    /** The slot of this range, or else a free one. */
    private long slotOf(long range) {
        long slot = Math.multiplyHigh((range * 0x9E3779B97F4A7C15L) >>> 1, slots.size() / SLOT * 2) * SLOT;
        while (slots.getLong(slot + ENTRIES) != 0 && slots.getLong(slot) != range) {
            slot = slot + SLOT == slots.size() ? 0 : slot + SLOT;
        }
        return slot;
    }

    @Override
    public void close() {
        file.close();
        slots.close();
    }
}
