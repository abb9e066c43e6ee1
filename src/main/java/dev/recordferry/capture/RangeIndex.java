package dev.recordferry.capture;

import static dev.recordferry.capture.Extents.entrySize;
import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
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

    /** In an extent: where the next one of the same range ends, or zero. */
    private static final int NEXT = Extents.SPARE;

    /** A slot is three longs: a range, where its first extent ends in {@link #extents}, and its rows. */
    private static final int SLOT = 24;

    private static final int FIRST = 8;
    private static final int ROWS = 16;

    private static final int SEEN = 1;

    /** Superseded, or a tombstone. */
    private static final int DEAD = 2;

    private final MappedFile entries;
    private final MappedFile extents;
    private final MappedFile slots;

    /** Two bits for each eight bytes of entries: zero, or whether the entry there is {@link #SEEN} or {@link #DEAD}. */
    private final MappedFile marks;

    private final RangeEntries searched = new RangeEntries();
    private long searchedRange = Long.MIN_VALUE;
    private int lastFound;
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
        for (long extent = extents.size() - Extents.BYTES; extent >= 0; extent -= Extents.BYTES) {
            if (!link(extent)) {
                return false;
            }
        }
        return true;
    }

    private boolean link(long extent) {
        long range = extents.getLong(extent);
        long slot = slotOf(range);
        extents.putLong(extent + NEXT, slots.getLong(slot + FIRST));
        slots.putLong(slot, range);
        slots.putLong(slot + FIRST, extent + Extents.BYTES);
        return addRows(slot, extents.getLong(extent + Extents.ENTRIES)) <= MAX_RANGE_ENTRIES;
    }

    private long addRows(long slot, long more) {
        long sum = slots.getLong(slot + ROWS) + more;
        slots.putLong(slot + ROWS, sum);
        rows += more;
        return sum;
    }

    /** A range at a time, when its last extent is reached, so that its entries are copied once. */
    private void applyDeltas(long baseBytes) {
        RangeEntries range = new RangeEntries();
        long extent = extents.size() - Extents.BYTES;
        for (; extent >= 0 && endOf(extent) > baseBytes; extent -= Extents.BYTES) {
            if (extents.getLong(extent + NEXT) == 0) {
                long slot = load(extents.getLong(extent), range);
                addRows(slot, -markDead(range, baseBytes));
            }
        }
    }

    private long endOf(long extent) {
        return extents.getLong(extent + Extents.OFFSET) + extents.getLong(extent + Extents.LENGTH);
    }

    /** Returns how many entries it marked. */
    private int markDead(RangeEntries range, long baseBytes) {
        int dead = 0;
        for (int delta = range.count() - 1; delta >= 0 && range.offset(delta) >= baseBytes; delta--) {
            int superseded = range.lastIndexOf(range.key(delta), delta);
            if (superseded >= 0 && !range.isTombstone(superseded)) {
                mark(range.offset(superseded), DEAD);
                dead++;
            }
            if (range.isTombstone(delta)) {
                mark(range.offset(delta), DEAD);
                dead++;
            }
        }
        return dead;
    }

    /** Returns the range's slot. */
    private long load(long range, RangeEntries into) {
        long slot = slotOf(range);
        into.clear();
        for (long end = slots.getLong(slot + FIRST); end > 0; ) {
            long extent = end - Extents.BYTES;
            into.add(
                    entries,
                    extents.getLong(extent + Extents.OFFSET),
                    (int) extents.getLong(extent + Extents.LENGTH),
                    (int) extents.getLong(extent + Extents.ENTRIES));
            end = extents.getLong(extent + NEXT);
        }
        return slot;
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

    /** Marks the key's entry, and returns its offset. Negative if the key is unknown or deleted. */
    private long see(byte[] key) {
        long range = KeyShards.leadingInteger(key) >> RANGE_BITS;
        if (range != searchedRange) {
            load(range, searched);
            searchedRange = range;
            lastFound = -1;
        }
        // Keys often come in the order of their entries.
        int next = lastFound + 1;
        boolean isNext = next < searched.count() && searched.hasKey(next, key) && markOf(searched.offset(next)) != DEAD;
        lastFound = isNext ? next : searched.lastIndexOf(key, searched.count());
        if (lastFound < 0 || searched.isTombstone(lastFound)) {
            return -1;
        }
        mark(searched.offset(lastFound), SEEN);
        return searched.offset(lastFound);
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
                byte[] key = new byte[entries.get(entry) >> 1];
                entries.get(entry + 1, key, key.length);
                action.accept(key);
            }
        }
    }

    @Override
    public LineReader takeUnseen(LongPredicate inRange, Predicate<byte[]> wanted) {
        return new LineReader() {
            private final RangeEntries range = new RangeEntries();
            private long extent;
            private int next;

            @Override
            public byte @Nullable [] next() {
                while (next < range.count() || loadNextRange()) {
                    long entry = range.offset(next);
                    byte[] key = range.key(next++);
                    if (wanted.test(key) && markOf(entry) == 0) {
                        mark(entry, SEEN);
                        return key;
                    }
                }
                return null;
            }

            private boolean loadNextRange() {
                while (extent < extents.size()) {
                    long number = extents.getLong(extent);
                    boolean isLast = extents.getLong(extent + NEXT) == 0;
                    extent += Extents.BYTES;
                    if (isLast && inRange.test(number << RANGE_BITS)) {
                        load(number, range);
                        next = 0;
                        return true;
                    }
                }
                return false;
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
        while (slots.getLong(slot + FIRST) != 0 && slots.getLong(slot) != range) {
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
}
