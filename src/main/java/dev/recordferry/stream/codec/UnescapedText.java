package dev.recordferry.stream.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds the end of a run of bytes that needs no escape in either a line or a JSON string, eight bytes at a time. */
final class UnescapedText {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;

    private UnescapedText() {}

    /** The first control character, quote or backslash at or after {@code from}; else the limit. */
    static int end(byte[] bytes, int from, int limit) {
        int at = from;
        for (; at + 8 <= limit; at += 8) {
            long word = (long) LONGS.get(bytes, at);
            // A subtraction borrows into the high bit of the first byte that is below 0x20, or that the xor made zero.
            long found = ((word - ONES * ' ') | ((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES))
                    & ~word
                    & (ONES << 7);
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (at < limit && (bytes[at] & 0xff) >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
            at++;
        }
        return at;
    }
}
