package dev.recordferry.importer;

import dev.recordferry.database.Destination;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Row;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The target's own versions of a batch's rows. They are read together, and only if a step asks for one. */
final class CurrentRows implements Function<Row, Optional<Row>> {
    private final Writer writer;
    private final Destination destination;
    private final List<Row> rows;
    private @Nullable IdentityHashMap<Row, Row> found;

    private CurrentRows(Writer writer, Destination destination, List<Row> rows) {
        this.writer = writer;
        this.destination = destination;
        this.rows = rows;
    }

    static Iterator<Batch> attach(Iterator<Batch> batches, Writer writer, Destination destination) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return batches.hasNext();
            }

            @Override
            public Batch next() {
                Batch batch = batches.next();
                CurrentRows current = new CurrentRows(writer, destination, batch.rows());
                batch.rows().forEach(row -> row.findCurrentWith(current));
                return batch;
            }
        };
    }

    @Override
    public synchronized Optional<Row> apply(Row row) {
        if (found == null) {
            IdentityHashMap<Row, Row> read = new IdentityHashMap<>();
            if (!destination.source().key().isEmpty()) {
                Layout layout = Layout.ofRows(destination.target());
                List<Optional<byte[]>> lines = writer.current(
                        destination, rows.stream().map(Row::keyLine).toList());
                for (int i = 0; i < rows.size(); i++) {
                    Row of = rows.get(i);
                    lines.get(i).ifPresent(line -> read.put(of, new Row(layout, line)));
                }
            }
            found = read;
        }
        return Optional.ofNullable(found.get(row));
    }
}
