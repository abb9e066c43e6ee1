package dev.recordferry.database.sample;

import static java.util.Comparator.comparingLong;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps a random choice of the rows that it is given, within a number and a size. The same rows give the same choice. */
public final class Reservoir implements Consumer<byte[]> {
    private static final int BYTES_FOR_EACH_ROW = 8 << 10;

    /** A row of this size would push out too many others, so only the first is kept. */
    private static final int HUGE_ROW = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Drawn(long rank, long arrival, byte[] row) {}

    private final PriorityQueue<Drawn> kept = new PriorityQueue<>(comparingLong(Drawn::rank));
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
        kept.add(new Drawn(random.nextLong(), seen++, row));
        bytes += row.length;
        while (kept.size() > capacity || bytes > Math.max(HUGE_ROW, (long) capacity * BYTES_FOR_EACH_ROW)) {
            bytes -= kept.remove().row().length;
        }
    }

    /** In the order in which they came. */
    public List<byte[]> rows() {
        return Stream.concat(kept.stream().sorted(comparingLong(Drawn::arrival)).map(Drawn::row), huge.stream())
                .toList();
    }
}
