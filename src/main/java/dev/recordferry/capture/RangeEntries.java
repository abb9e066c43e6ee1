package dev.recordferry.capture;

import static dev.recordferry.capture.Extents.entrySize;

import dev.recordferry.storage.scratch.MappedFile;
import java.util.Arrays;

/** A reusable copy of the state entries of one range, numbered from the oldest. */
final class RangeEntries {
    private byte[] bytes = {};
    private int length;
    private int[] starts = {};
    private long[] offsets = {};

    /** The last bytes of each key, in which neighbours differ. Comparing those first spares mispredicted branches. */
    private int[] tails = {};

    private int count;

    void clear() {
        length = 0;
        count = 0;
    }

    /** Appends one of the {@link Extents}. */
    void add(MappedFile state, long offset, int extentLength, int entries) {
        if (length + extentLength > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + extentLength));
        }
        if (count + entries > starts.length) {
            starts = Arrays.copyOf(starts, 2 * (count + entries));
            offsets = Arrays.copyOf(offsets, starts.length);
            tails = Arrays.copyOf(tails, starts.length);
        }
        state.get(offset, bytes, length, extentLength);
        number(offset - length, length + extentLength);
    }

    private void number(long offsetOfBytes, int end) {
        int entry = count;
        for (int at = length; at < end; at += entrySize(bytes[at])) {
            starts[entry] = at;
            tails[entry] = tail(bytes, at + 1, bytes[at] >> 1);
            offsets[entry++] = offsetOfBytes + at;
        }
        count = entry;
        length = end;
    }

    private static int tail(byte[] key, int from, int length) {
        int end = from + length;
        return length < 4 ? 0 : (key[end - 4] << 24) ^ (key[end - 3] << 16) ^ (key[end - 2] << 8) ^ key[end - 1];
    }

    int count() {
        return count;
    }

    /** Where it is in the state. */
    long offset(int entry) {
        return offsets[entry];
    }

    boolean isTombstone(int entry) {
        return (bytes[starts[entry]] & 1) != 0;
    }

    byte[] key(int entry) {
        int from = starts[entry] + 1;
        return Arrays.copyOfRange(bytes, from, from + (bytes[from - 1] >> 1));
    }

    /** The newest entry with this key before another; or -1. */
    int lastIndexOf(byte[] key, int before) {
        int tail = tail(key, 0, key.length);
        int entry = before - 1;
        while (entry >= 0 && !(tails[entry] == tail && hasKey(entry, key))) {
            entry--;
        }
        return entry;
    }

    boolean hasKey(int entry, byte[] key) {
        int from = starts[entry] + 1;
        return Arrays.equals(bytes, from, from + (bytes[from - 1] >> 1), key, 0, key.length);
    }
}
