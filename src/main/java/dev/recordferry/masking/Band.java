package dev.recordferry.masking;

/** The whole numbers from {@code first} to {@code last}, within which one is swapped for another. */
record Band(long first, long last) {
    private static final int ROUNDS = 10;

    /** The part that holds this value, if the band is cut before each of these numbers. */
    Band around(long value, long[] cuts) {
        long from = first;
        long to = last;
        for (long cut : cuts) {
            if (cut <= value) {
                from = Math.max(from, cut);
            } else {
                to = Math.min(to, cut - 1);
            }
        }
        return new Band(from, to);
    }

    /**
     * Another number of the band, one-to-one: the next in a secret order, so that none stays itself. The order is a
     * Feistel network over AES, as in NIST's FF1, applied again while its result lies outside the band.
     *
     * @param tweak chooses among unrelated orders
     */
    long swap(long value, Keys keys, long tweak) {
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

    private static long feistel(long number, int half, Keys keys, long order, boolean forward) {
        long mask = (1L << half) - 1;
        long left = number >>> half;
        long right = number & mask;
        for (long step = 0; step < ROUNDS; step++) {
            long round = forward ? step : ROUNDS - 1 - step;
            if (round % 2 == 0) {
                left = (left
                                + (forward ? 1 : -1)
                                        * keys.encrypt(order, (round << 32) | right)
                                                .low())
                        & mask;
            } else {
                right = (right
                                + (forward ? 1 : -1)
                                        * keys.encrypt(order, (round << 32) | left)
                                                .low())
                        & mask;
            }
        }
        return (left << half) | right;
    }
}
