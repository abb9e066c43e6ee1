package dev.recordferry.exporter.pack;

import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.DataFileWriter;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A data file from its first record to its upload. */
public final class PackedFile {
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final TableName table;
    private final Operation operation;
    private final Scratch scratch;
    private final Consumer<DataFile> onUploaded;
    private @Nullable DataFileWriter writer;
    private boolean complete;

    public PackedFile(TableName table, Operation operation, Scratch scratch, Consumer<DataFile> onUploaded) {
        this.table = table;
        this.operation = operation;
        this.scratch = scratch;
        this.onUploaded = onUploaded;
    }

    TableName table() {
        return table;
    }

    Operation operation() {
        return operation;
    }

    void uploaded(DataFile file) {
        onUploaded.accept(file);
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
        return "a data file of " + table;
    }
}
