package dev.recordferry.exporter.pack;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Row;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.model.runtime.RowBudget;
import dev.recordferry.stream.DataFileWriter;
import dev.recordferry.stream.codec.RecordEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Encodes rows, and starts a new file where one would exceed {@code batchSize} or {@code maxFileSizeMB}. */
public final class FileSplitter {
    private final RecordEncoder encoder;
    private final ExporterSettings settings;
    private final Supplier<PackedFile> newFile;
    private final Layout layout;

    /** The chunks that have yet to read the encoder's buffer. The route may take one before it writes the last. */
    private final AtomicInteger unwritten = new AtomicInteger();

    private PackedFile file;
    private long fileBytes;
    private int fileRecords;

    public FileSplitter(Layout layout, ExporterSettings settings, Supplier<PackedFile> newFile) {
        this.encoder = new RecordEncoder(layout);
        this.settings = settings;
        this.newFile = newFile;
        this.layout = layout;
        this.file = newFile.get();
    }

    public List<PackedFile.Chunk> split(List<Row> rows) {
        List<PackedFile.Chunk> chunks = new ArrayList<>();
        encoder.begin(unwritten.get() > 0);
        int from = 0;
        int records = 0;
        for (Row row : rows) {
            int start = encoder.length();
            byte[] line = row.line();
            boolean large = RowBudget.isLarge(line.length);
            if (!large) {
                encoder.add(line);
            }
            long bytes = large ? measure(line) : encoder.length() - start;
            if (fileRecords == settings.batchSize()
                    || (fileRecords > 0 && fileBytes + bytes > settings.maxFileBytes())) {
                chunks.add(chunk(from, start, records, true));
                file = newFile.get();
                fileBytes = 0;
                fileRecords = 0;
                from = start;
                records = 0;
            }
            fileBytes += bytes;
            fileRecords++;
            if (large) {
                chunks.add(chunk(from, start, records, false));
                chunks.add(file.new Chunk(writer -> write(line, writer), false));
                from = start;
                records = 0;
            } else {
                records++;
            }
        }
        chunks.add(chunk(from, encoder.length(), records, false));
        return chunks;
    }

    private PackedFile.Chunk chunk(int from, int to, int records, boolean last) {
        byte[] json = encoder.buffer();
        unwritten.incrementAndGet();
        Consumer<DataFileWriter> content = writer -> {
            writer.append(json, from, to, records);
            unwritten.decrementAndGet();
        };
        return file.new Chunk(content, last);
    }

    /** The size of a large row's record. The limit is checked again, since a mask or a step may have made the row longer. */
    private long measure(byte[] line) {
        if (line.length > Limits.ROW_BYTES) {
            throw Limits.rowTooLarge(layout.table());
        }
        LongAdder bytes = new LongAdder();
        RecordEncoder.stream(layout, line, (json, length) -> bytes.add(length));
        return bytes.sum();
    }

    private void write(byte[] line, DataFileWriter writer) {
        RecordEncoder.stream(layout, line, (json, length) -> writer.append(json, 0, length, 0));
        writer.append(new byte[0], 0, 0, 1);
    }

    /** The empty chunk that ends the last file, if that has records. */
    public Optional<PackedFile.Chunk> end() {
        return fileRecords == 0 ? Optional.empty() : Optional.of(chunk(0, 0, 0, true));
    }
}
