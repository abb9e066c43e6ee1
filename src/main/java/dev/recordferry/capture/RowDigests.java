package dev.recordferry.capture;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.HexFormat;
import java.util.concurrent.atomic.LongAdder;

/** Computes the row digests that a stream's state stores. */
public final class RowDigests {
    private final Hasher64 hasher;

    public RowDigests(int seed) {
        this.hasher = Hashing.xxh3_64(seed);
    }

    public long of(byte[] line) {
        return hasher.hashBytesToLong(line);
    }

    /** An order-independent digest of many rows, in which duplicates count. Thread-safe. */
    public final class Sum {
        private final LongAdder rows = new LongAdder();
        private final LongAdder sum = new LongAdder();

        public void add(byte[] line) {
            rows.increment();
            sum.add(of(line));
        }

        public String text() {
            return rows.sum() + ":" + HexFormat.of().toHexDigits(sum.sum());
        }
    }

    /** The row count in the text of a {@link Sum}. */
    public static long rowsIn(String sum) {
        return Long.parseLong(sum.substring(0, sum.indexOf(':')));
    }
}
