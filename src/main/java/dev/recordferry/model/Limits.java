package dev.recordferry.model;

/** The stated limits on input. */
public final class Limits {
    /** The most bytes in one row. A row is in the heap whole, two or three times over. */
    public static final int ROW_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 8, 256L << 20);

    /** The most bytes in one key. */
    public static final int KEY_BYTES = 1 << 20;

    private Limits() {}

    public static FerryException rowTooLarge(TableName table) {
        return new FerryException("A row of " + table + " is larger than " + Words.bytes(ROW_BYTES)
                + ". A row may take an eighth of the heap, and at most 256 MB. Give Java a larger heap with -Xmx, or"
                + " leave the row out at the exporter with tables." + table + ".where.");
    }
}
