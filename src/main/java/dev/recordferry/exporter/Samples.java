package dev.recordferry.exporter;

import dev.recordferry.database.Database;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a table's unmasked rows, to check masks against. */
final class Samples {
    private Samples() {}

    /** All rows of a table that meet a condition, from a snapshot of their own, which closing the reader ends. */
    static LineReader all(Database database, Table table, @Nullable String where) {
        Snapshot own = database.snapshot(all -> Set.of(table.name()));
        try {
            return LineReader.concat(own.slices(table, where).stream()
                            .map(Snapshot.Slice::rows)
                            .toList())
                    .thenRun(own::close);
        } catch (RuntimeException e) {
            own.close();
            throw e;
        }
    }
}
