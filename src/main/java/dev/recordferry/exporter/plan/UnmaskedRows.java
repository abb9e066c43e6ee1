package dev.recordferry.exporter.plan;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Database;
import dev.recordferry.database.Sampler;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables for the validation of masks, which may stop at any row. Closing a reader early may end its snapshot, so
 * a large table gets its own. Small ones share one, since opening it costs more than reading them to the end.
 */
final class UnmaskedRows implements AutoCloseable {
    private final Database database;
    private final List<Table> tables;
    private final Map<TableName, String> where;
    private @Nullable Snapshot shared;
    private @Nullable SnapshotProbe probe;

    UnmaskedRows(Database database, List<Table> tables, Map<TableName, String> where) {
        this.database = database;
        this.tables = tables;
        this.where = where;
    }

    LineReader open(Table table) {
        if (probe == null) {
            shared = database.snapshot(all -> tables.stream().map(Table::name).collect(toSet()));
            probe = new SnapshotProbe(shared, where);
        }
        if (probe.estimatedRows(table) < Sampler.SMALL_TABLE) {
            return readToEndOnClose(probe.rows(table));
        }
        Snapshot own = database.snapshot(all -> Set.of(table.name()));
        try {
            return new SnapshotProbe(own, where).rows(table).thenRun(own::close);
        } catch (RuntimeException e) {
            own.close();
            throw e;
        }
    }

    private static LineReader readToEndOnClose(LineReader rows) {
        return new LineReader() {
            private boolean failed;

            @Override
            public byte @Nullable [] next() {
                failed = true;
                byte[] row = rows.next();
                failed = false;
                return row;
            }

            @Override
            public void close() {
                if (failed) {
                    rows.close();
                } else {
                    rows.forEach(unwanted -> {});
                }
            }
        };
    }

    @Override
    public void close() {
        if (shared != null) {
            shared.close();
        }
    }
}
