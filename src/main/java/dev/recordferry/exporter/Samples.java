package dev.recordferry.exporter;

import dev.recordferry.database.Database;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes rows of a table, unmasked, to hold masks against and for {@code check} to guess from. They stay in memory. */
final class Samples {
    private static final int ROWS = 200;
    private static final int BYTES = 4 << 20;
    private static final int SMALL_TABLE = 10_000;

    private Samples() {}

    /** A reader that is left halfway may end its snapshot, so a large table gets a snapshot of its own. */
    static List<byte[]> of(Database database, Snapshot snapshot, Table table, @Nullable String where) {
        List<Snapshot.Slice> slices = snapshot.slices(table, where);
        if (slices.size() == 1 && slices.get(0).estimatedRows() < SMALL_TABLE) {
            return take(slices.get(0), true);
        }
        try (Snapshot own = database.snapshot(all -> Set.of(table.name()))) {
            return take(own.slices(table, where).get(0), false);
        }
    }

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

    static List<byte[]> take(Snapshot.Slice slice, boolean toEnd) {
        List<byte[]> sample = new ArrayList<>();
        long bytes = 0;
        try (LineReader rows = slice.rows().get()) {
            for (byte[] row = rows.next(); row != null; row = rows.next()) {
                if (sample.size() < ROWS && bytes < BYTES) {
                    sample.add(row);
                    bytes += row.length;
                } else if (!toEnd) {
                    break;
                }
            }
        }
        return sample;
    }
}
