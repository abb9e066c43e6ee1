package dev.recordferry.masking.rules;

import dev.recordferry.masking.value.MaskKeys;

/** The integers from {@code first} to {@code last}, within which masking maps one number to another. */
record NumberRange(long first, long last) {
    private static final int ROUNDS = 10;

    /** The subrange that contains this value, if the range is split before each of these numbers. */
    NumberRange splitAt(long value, long[] cuts) {
        long from = first;
        long to = last;
        for (long cut : cuts) {
            if (cut <= value) {
                from = Math.max(from, cut);
            } else {
                to = Math.min(to, cut - 1);
            }
        }
        return new NumberRange(from, to);
    }

    /**
     * Maps a number to the next one in a secret permutation of the range, so that none maps to itself. The permutation
     * is a Feistel network over AES with cycle walking, as in NIST's FF1.
     *
     * @param tweak selects one of many unrelated permutations
     */
    long permute(long value, MaskKeys keys, long tweak) {
        long size = last - first + 1;
        int half = Math.max(1, (Long.SIZE + 1 - Long.numberOfLeadingZeros(size - 1)) / 2);
        long order = keys.encrypt(first ^ Long.rotateLeft(last, 32), tweak).high();
        long place = value - first;
        do {
            place = feistel(place, half, keys, order, true);
        } while (Long.compareUnsigned(place, size) >= 0);
        place = (place + 1) % size;
        do {
            place = feistel(place, half, keys, order, false);
        } while (Long.compareUnsigned(place, size) >= 0);
        return first + place;
    }

    private static long feistel(long number, int half, MaskKeys keys, long order, boolean forward) {
        long mask = (1L << half) - 1;
        long left = number >>> half;
        long right = number & mask;
        for (long step = 0; step < ROUNDS; step++) {
            long round = forward ? step : ROUNDS - 1 - step;
            boolean even = round % 2 == 0;
            long bits =
                    keys.encrypt(order, (round << 32) | (even ? right : left)).low();
            if (even) {
                left = (forward ? left + bits : left - bits) & mask;
            } else {
                right = (forward ? right + bits : right - bits) & mask;
            }
        }
        return (left << half) | right;
    }
}
