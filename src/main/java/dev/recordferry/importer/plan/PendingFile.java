package dev.recordferry.importer.plan;

import dev.recordferry.model.Column;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.DataFile;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One data file that the target needs.
 *
 * @param key the names of the key's columns in that run
 * @param onlyNewer whether its rows from before {@code earliestDate} are skipped
 */
public record PendingFile(TableName table, long run, DataFile file, List<String> key, boolean onlyNewer) {
    public boolean deletes() {
        return file.operation() == Operation.DELETE;
    }

    /** The columns as the file names them. Those of a delete may have been renamed since. */
    public Layout layout(Table newest) {
        if (!deletes()) {
            return Layout.ofRows(newest);
        }
        List<Column> columns = IntStream.range(0, key.size())
                .mapToObj(i -> Column.of(key.get(i), newest.keyColumns().get(i).type()))
                .toList();
        return Layout.ofKeys(newest.withColumns(columns).withKey(key));
    }

    @Override
    public String toString() {
        return file.name();
    }
}
