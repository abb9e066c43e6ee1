package dev.recordferry.exporter;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Limits;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.RecordEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Encodes rows and cuts them where a file would pass {@code batchSize} or {@code maxFileSizeMB}. */
final class FileCutter {
    private final RecordEncoder encoder;
    private final ExporterSettings settings;
    private final Supplier<PackedFile> newFile;
    private final TableName table;
    private PackedFile file;
    private long fileBytes;
    private int fileRecords;

    FileCutter(Layout layout, ExporterSettings settings, Supplier<PackedFile> newFile) {
        this.encoder = new RecordEncoder(layout);
        this.settings = settings;
        this.newFile = newFile;
        this.table = layout.table();
        this.file = newFile.get();
    }

    List<Piece> cut(List<Row> rows) {
        List<Piece> pieces = new ArrayList<>();
        encoder.begin(rows);
        int from = 0;
        int records = 0;
        for (Row row : rows) {
            int start = encoder.length();
            encoder.add(row.line());
            int bytes = encoder.length() - start;
            if (bytes > 2L * Limits.ROW_BYTES) {
                throw Limits.rowTooLarge(table);
            }
            if (fileRecords == settings.batchSize()
                    || (fileRecords > 0 && fileBytes + bytes > settings.maxFileBytes())) {
                pieces.add(new Piece(file, encoder.buffer(), from, start, records, true));
                file = newFile.get();
                fileBytes = 0;
                fileRecords = 0;
                from = start;
                records = 0;
            }
            fileBytes += bytes;
            fileRecords++;
            records++;
        }
        pieces.add(new Piece(file, encoder.buffer(), from, encoder.length(), records, false));
        return pieces;
    }

    /** The empty piece that ends the last file, if that has begun. */
    Optional<Piece> end() {
        return fileRecords == 0 ? Optional.empty() : Optional.of(new Piece(file, new byte[0], 0, 0, 0, true));
    }
}
