package dev.recordferry.stream;

import dev.recordferry.model.Operation;
import dev.recordferry.model.Wording;
import java.util.List;

/**
 * A manifest's entry for one file of rows.
 *
 * @param name relative to the path prefix
 * @param size in bytes, as stored
 * @param sha256 of the stored bytes, in hexadecimal
 */
public record DataFile(String name, Operation operation, long size, long records, String sha256) {
    /** What a run with these files contains, such as {@code 3 records in 1 file, 120 B}. */
    public static String describe(List<DataFile> files) {
        return files.isEmpty()
                ? "definitions only"
                : Wording.count(files.stream().mapToLong(DataFile::records).sum(), "record") + " in "
                        + Wording.count(files.size(), "file") + ", "
                        + Wording.bytes(files.stream().mapToLong(DataFile::size).sum());
    }
}
