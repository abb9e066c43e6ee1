package dev.recordferry.database.postgres.read;

import static java.lang.Integer.rotateLeft;

/**
 * What PostgreSQL's {@code hashtext} and {@code uuid_hash} compute on a little-endian server, a variant of Bob Jenkins's
 * lookup3. Hash indexes store it, so it does not change between versions. {@code md5} would cost several times as much.
 */
final class HashBytes {
    private static final int BLOCK = 12;

    private HashBytes() {}

    static int of(byte[] bytes) {
        int a = 0x9e3779b9 + bytes.length + 3_923_095;
        int b = a;
        int c = a;
        int at = 0;
        for (; at + BLOCK <= bytes.length; at += BLOCK) {
            a += word(bytes, at);
            b += word(bytes, at + 4);
            c += word(bytes, at + 8);
            a = (a - c) ^ rotateLeft(c, 4);
            c += b;
            b = (b - a) ^ rotateLeft(a, 6);
            a += c;
            c = (c - b) ^ rotateLeft(b, 8);
            b += a;
            a = (a - c) ^ rotateLeft(c, 16);
            c += b;
            b = (b - a) ^ rotateLeft(a, 19);
            a += c;
            c = (c - b) ^ rotateLeft(b, 4);
            b += a;
        }
        a += word(bytes, at);
        b += word(bytes, at + 4);
        c += word(bytes, at + 8) << 8;
        c = (c ^ b) - rotateLeft(b, 14);
        a = (a ^ c) - rotateLeft(c, 11);
        b = (b ^ a) - rotateLeft(a, 25);
        c = (c ^ b) - rotateLeft(b, 16);
        a = (a ^ c) - rotateLeft(c, 4);
        b = (b ^ a) - rotateLeft(a, 14);
        return (c ^ b) - rotateLeft(b, 24);
    }

    /** Four bytes, least first, with zeros past the end. */
    private static int word(byte[] bytes, int from) {
        int word = 0;
        for (int at = Math.min(bytes.length, from + 4) - 1; at >= from; at--) {
            word = (word << 8) | (bytes[at] & 0xff);
        }
        return word;
    }
}
