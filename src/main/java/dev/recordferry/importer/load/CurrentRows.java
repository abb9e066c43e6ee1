package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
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
    /** A batch of short rows has more keys than one statement can take as parameters. */
    private static final int KEYS_PER_QUERY = 1000;

    private final RowWriter writer;
    private final TableLoad table;
    private final List<Row> rows;
    private @Nullable IdentityHashMap<Row, Row> found;

    CurrentRows(RowWriter writer, TableLoad table, List<Row> rows) {
        this.writer = writer;
        this.table = table;
        this.rows = rows;
    }

    @Override
    public synchronized Optional<Row> apply(Row row) {
        if (found == null) {
            found = table.mapping().source().key().isEmpty() ? new IdentityHashMap<>() : readAll();
        }
        return Optional.ofNullable(found.get(row));
    }

    private IdentityHashMap<Row, Row> readAll() {
        List<Row> asked = new ArrayList<>();
        List<byte[]> keys = new ArrayList<>();
        for (Row row : rows) {
            if (keys.addAll(table.converter().toTarget(Operation.DELETE, List.of(row.keyLine())))) {
                asked.add(row);
            }
        }
        Layout layout = Layout.ofRows(table.mapping().target());
        List<Optional<byte[]>> read = new ArrayList<>();
        for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
            int to = Math.min(from + KEYS_PER_QUERY, keys.size());
            read.addAll(writer.current(table.mapping(), keys.subList(from, to)));
        }
        Iterator<Optional<byte[]>> lines = read.iterator();
        IdentityHashMap<Row, Row> current = new IdentityHashMap<>();
        asked.forEach(row -> lines.next().ifPresent(line -> current.put(row, new Row(layout, line))));
        return current;
    }
}
