package dev.recordferry.exporter.pack;

import dev.recordferry.exporter.SliceExport;
import dev.recordferry.model.Operation;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFileWriter;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A data file from its first record to its upload. */
public final class PackedFile {
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final SliceExport slice;
    private final Operation operation;
    private final Scratch scratch;
    private @Nullable DataFileWriter writer;
    private boolean complete;

    public PackedFile(SliceExport slice, Operation operation, Scratch scratch) {
        this.slice = slice;
        this.operation = operation;
        this.scratch = scratch;
    }

    public SliceExport slice() {
        return slice;
    }

    public Operation operation() {
        return operation;
    }

    long id() {
        return id;
    }

    /** Opened only when it is needed, since one batch may be cut into many small files. */
    DataFileWriter writer() {
        if (writer == null) {
            writer = new DataFileWriter(scratch);
        }
        return writer;
    }

    void markComplete() {
        complete = true;
    }

    boolean complete() {
        return complete;
    }

    @Override
    public String toString() {
        return "a data file of " + slice.table();
    }
}
