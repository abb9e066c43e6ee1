package dev.recordferry.capture;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.recordferry.model.Lines;

/**
 * Divides a large table's state by key, so that a run with few changes fetches a part of it. Neighbouring integers stay
 * together. Stored state depends on this function, so it must never change.
 */
public record KeyShards(int count) {
    public static final KeyShards ONE = new KeyShards(1);

    /** Less than any result of {@link #leadingInteger}. */
    static final long NO_INTEGER = Long.MIN_VALUE;

    static final long MAX_INTEGER = 999_999_999_999_999_999L;

    /** Integers that differ only in this many low bits are in one shard. */
    static final int STRIPE_BITS = 10;

    private static final int MAX_DIGITS = 18;
    private static final int MAX_SHARDS = 32;

    /** Enough for each shard to get a state file of its own. */
    private static final int ROWS_PER_SHARD = 150_000;

    private static final Hasher64 HASHER = Hashing.xxh3_64();

    public static KeyShards forRows(long rows) {
        return new KeyShards((int) Math.max(1, Math.min(MAX_SHARDS, rows / ROWS_PER_SHARD)));
    }

    int of(byte[] key) {
        return of(key, 0, key.length);
    }

    /** The same for a key between these offsets. */
    int of(byte[] bytes, int from, int to) {
        if (count == 1) {
            return 0;
        }
        long integer = leadingInteger(bytes, from, to);
        return integer == NO_INTEGER
                ? Math.floorMod(HASHER.hashBytesToLong(bytes, from, to - from), count)
                : ofInteger(integer);
    }

    int ofInteger(long first) {
        return Math.floorMod(HASHER.hashLongToLong(first >> STRIPE_BITS), count);
    }

    /** The integer's bit in a bitmap of the 64 integers of its range. */
    static long bitOf(long integer) {
        return 1L << (integer & 63);
    }

    /** The first field of a key, if that is an integer of at most 18 digits. */
    static long leadingInteger(byte[] key) {
        return leadingInteger(key, 0, key.length);
    }

    /** The same for a key between these offsets. */
    static long leadingInteger(byte[] bytes, int from, int to) {
        int start = to > from && bytes[from] == '-' ? from + 1 : from;
        long value = 0;
        int at = start;
        for (; at < to && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            value = value * 10 + (bytes[at] - '0');
        }
        if (at == start || at - start > MAX_DIGITS || (at < to && bytes[at] != Lines.SEPARATOR)) {
            return NO_INTEGER;
        }
        return start == from ? value : -value;
    }
}
