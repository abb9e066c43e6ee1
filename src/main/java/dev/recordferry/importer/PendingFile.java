package dev.recordferry.importer;

import dev.recordferry.model.TableName;
import dev.recordferry.stream.DataFile;

/**
 * One data file that the target needs.
 *
 * @param onlyNewer whether its rows from before {@code earliestDate} are passed over
 */
public record PendingFile(TableName table, long run, DataFile file, boolean onlyNewer) {
    @Override
    public String toString() {
        return file.name();
    }
}
