package dev.recordferry.masking.value;

import java.util.Arrays;

/** A growing byte buffer for one encoded row. */
public final class RowBuffer {
    /** Spare capacity for the short fields after a large one, which would otherwise be copied again. */
    private static final int SPARE = 4096;

    private static final int MAX_SPARE = 1 << 20;

    private byte[] bytes = new byte[256];
    private int length;

    public int length() {
        return length;
    }

    public RowBuffer add(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
        return this;
    }

    public RowBuffer addAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            add(text.charAt(i));
        }
        return this;
    }

    public RowBuffer add(byte[] more) {
        return add(more, 0, more.length);
    }

    public RowBuffer add(byte[] more, int from, int to) {
        reserve(to - from);
        System.arraycopy(more, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    /** Appends the last {@code count} digits of a number that is not negative, padded with zeros. */
    public RowBuffer digits(int number, int count) {
        reserve(count);
        int rest = number;
        for (int at = length + count - 1; at >= length; at--) {
            bytes[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += count;
        return this;
    }

    /** Truncates the text that begins at {@code start} to this many characters, with no space or comma at its end. */
    public void truncate(int start, int size) {
        if (length - start <= size) {
            return;
        }
        int end = start;
        for (int count = 0; end < length && (continues(bytes[end]) || count++ < size); ) {
            end++;
        }
        if (end < length) {
            length = end;
            while (length > start + 1 && (bytes[length - 1] == ' ' || bytes[length - 1] == ',')) {
                length--;
            }
        }
    }

    public static int characters(byte[] utf8, int from, int to) {
        int count = 0;
        for (int at = from; at < to; at++) {
            count += continues(utf8[at]) ? 0 : 1;
        }
        return count;
    }

    private static boolean continues(byte utf8) {
        return (utf8 & 0xc0) == 0x80;
    }

    /** Removes what was written from {@code start} on, if it equals these bytes. */
    public boolean removeIfEqual(int start, byte[] other, int from, int to) {
        boolean equal = length - start == to - from && Arrays.equals(bytes, start, length, other, from, to);
        if (equal) {
            length = start;
        }
        return equal;
    }

    /** Returns the content, and empties the buffer. */
    public byte[] take() {
        byte[] line = Arrays.copyOf(bytes, length);
        length = 0;
        return line;
    }

    private void reserve(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.addExact(length + Math.min(length / 2, MAX_SPARE), more + SPARE));
        }
    }
}
