package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The target's own versions of a batch's rows. They are read together, and only if a step asks for one. */
final class CurrentRows implements Function<Row, Optional<Row>> {
    private final RowWriter writer;
    private final TableImport table;
    private final List<Row> rows;
    private @Nullable IdentityHashMap<Row, Row> found;

    private CurrentRows(RowWriter writer, TableImport table, List<Row> rows) {
        this.writer = writer;
        this.table = table;
        this.rows = rows;
    }

    static Iterator<Batch> attach(Iterator<Batch> batches, RowWriter writer, TableImport table) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return batches.hasNext();
            }

            @Override
            public Batch next() {
                Batch batch = batches.next();
                CurrentRows current = new CurrentRows(writer, table, batch.rows());
                batch.rows().forEach(row -> row.findCurrentWith(current));
                return batch;
            }
        };
    }

    @Override
    public synchronized Optional<Row> apply(Row row) {
        if (found == null) {
            IdentityHashMap<Row, Row> read = new IdentityHashMap<>();
            TableMapping destination = table.destination();
            if (!destination.source().key().isEmpty()) {
                Layout layout = Layout.ofRows(destination.target());
                List<Row> asked = new ArrayList<>();
                List<byte[]> keys = new ArrayList<>();
                for (Row each : rows) {
                    if (keys.addAll(table.respelling().toTarget(Operation.DELETE, List.of(each.keyLine())))) {
                        asked.add(each);
                    }
                }
                List<Optional<byte[]>> lines = writer.current(destination, keys);
                for (int i = 0; i < asked.size(); i++) {
                    Row of = asked.get(i);
                    lines.get(i).ifPresent(line -> read.put(of, new Row(layout, line)));
                }
            }
            found = read;
        }
        return Optional.ofNullable(found.get(row));
    }
}
