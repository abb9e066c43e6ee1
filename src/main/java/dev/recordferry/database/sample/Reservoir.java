package dev.recordferry.database.sample;

import static java.util.Comparator.comparingLong;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reservoir sampling, limited by row count and by bytes. It is deterministic: the same rows give the same sample. */
public final class Reservoir implements Consumer<byte[]> {
    private static final int BYTES_PER_ROW = 8 << 10;

    /** A row of this size would evict too many others, so only the first such row is kept. */
    private static final int HUGE_ROW = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry(long rank, long arrival, byte[] row) {}

    private final PriorityQueue<Entry> kept = new PriorityQueue<>(comparingLong(Entry::rank));
    private final Random random = new Random(0);
    private final int capacity;
    private List<byte[]> huge = List.of();
    private long seen;
    private long bytes;

    public Reservoir(int capacity) {
        this.capacity = capacity;
    }

    @Override
    public void accept(byte[] row) {
        if (row.length >= HUGE_ROW) {
            huge = huge.isEmpty() ? List.of(row) : huge;
            return;
        }
        kept.add(new Entry(random.nextLong(), seen++, row));
        bytes += row.length;
        while (kept.size() > capacity || bytes > Math.max(HUGE_ROW, (long) capacity * BYTES_PER_ROW)) {
            bytes -= kept.remove().row().length;
        }
    }

    /** In their order of arrival. */
    public List<byte[]> rows() {
        return Stream.concat(kept.stream().sorted(comparingLong(Entry::arrival)).map(Entry::row), huge.stream())
                .toList();
    }
}
