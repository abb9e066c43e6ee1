package dev.recordferry.exporter;

/** Some records, encoded, that all go into one file. */
public final class Piece {
    private final PackedFile file;
    private final byte[] json;
    private final int from;
    private final int to;
    private final int records;
    private final boolean last;

    Piece(PackedFile file, byte[] json, int from, int to, int records, boolean last) {
        this.file = file;
        this.json = json;
        this.from = from;
        this.to = to;
        this.records = records;
        this.last = last;
    }

    PackedFile file() {
        return file;
    }

    PackedFile addToFile() {
        file.writer().append(json, from, to, records);
        if (last) {
            file.markComplete();
        }
        return file;
    }
}
