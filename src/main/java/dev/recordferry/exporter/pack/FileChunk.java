package dev.recordferry.exporter.pack;

import dev.recordferry.stream.DataFileWriter;
import java.util.function.Consumer;

/** Some records, encoded, that all go into one file. */
public final class FileChunk {
    private final PackedFile file;
    private final boolean last;
    private Consumer<DataFileWriter> content;

    FileChunk(PackedFile file, byte[] json, int from, int to, int records, boolean last) {
        this(file, writer -> writer.append(json, from, to, records), last);
    }

    FileChunk(PackedFile file, Consumer<DataFileWriter> content, boolean last) {
        this.file = file;
        this.content = content;
        this.last = last;
    }

    PackedFile file() {
        return file;
    }

    PackedFile addToFile() {
        content.accept(file.writer());
        // The aggregator may keep this chunk until its file is complete, so release the bytes.
        content = writer -> {};
        if (last) {
            file.markComplete();
        }
        return file;
    }
}
