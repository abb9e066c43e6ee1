package dev.recordferry.exporter.pack;

import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.DataFileWriter;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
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

    /** Some records, encoded, that all go into this file. */
    public final class Chunk {
        private final boolean last;
        private Consumer<DataFileWriter> content;

        Chunk(Consumer<DataFileWriter> content, boolean last) {
            this.content = content;
            this.last = last;
        }

        long fileId() {
            return id;
        }

        PackedFile addToFile() {
            content.accept(writer());
            // The aggregator may keep this chunk until its file is complete, so release the bytes.
            content = unused -> {};
            complete |= last;
            return PackedFile.this;
        }
    }

    /** Closes it, and gives its entry for the manifest and its temporary file to the store. */
    void upload(Function<TableName, String> naming, BiConsumer<DataFile, Path> store) {
        DataFile file = writer().finish(naming.apply(table), operation);
        store.accept(file, writer().path());
        onUploaded.accept(file);
    }

    /** Opened only when it is needed, since one batch may be cut into many small files. */
    private DataFileWriter writer() {
        if (writer == null) {
            writer = new DataFileWriter(scratch);
        }
        return writer;
    }

    boolean complete() {
        return complete;
    }

    @Override
    public String toString() {
        return "a data file of " + table;
    }
}
