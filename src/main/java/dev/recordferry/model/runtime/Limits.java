package dev.recordferry.model.runtime;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;

/** The documented limits on input. */
public final class Limits {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** The maximum size of one encoded row. The heap must hold a few copies of it. */
    public static final int ROW_BYTES = (int) Math.min(HEAP / 8, 256L << 20);

    /** The maximum that an importer accepts. With the same -Xmx, garbage collectors report up to a ninth less heap. */
    public static final int IMPORTED_ROW_BYTES = ROW_BYTES + ROW_BYTES / 7;

    public static final int KEY_BYTES = 1 << 20;

    /** A worker holds two or three megabytes of batches and buffers, and most of the heap must be left for large rows. */
    private static final long HEAP_PER_WORKER = 15L << 20;

    private Limits() {}

    /** How many threads process rows at once: {@code jobs}, or fewer in a small heap. */
    public static int workers(int jobs) {
        return (int) Math.max(1, Math.min(jobs, HEAP / HEAP_PER_WORKER));
    }

    public static FerryException rowTooLarge(TableName table) {
        return new FerryException(
                "A row of " + table + " is larger than " + Wording.bytes(ROW_BYTES),
                "A row may take an eighth of the heap, and at most 256 MB, counted as UTF-8 text: each byte of a"
                        + " binary value counts twice, and so does each backslash, tab and line break. Give Java a larger heap"
                        + " with -Xmx (in JAVA_OPTS for the launcher), on both sides, or leave the row out at the exporter with tables."
                        + table
                        + ".where.");
    }
}
