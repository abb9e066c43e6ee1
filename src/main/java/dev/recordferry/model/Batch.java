package dev.recordferry.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Some rows of one table: what a Camel exchange carries.
 *
 * @param origin in an export, the number of the slice that it came from; else 0
 */
public record Batch(TableName table, Operation operation, List<Row> rows, int origin) {
    /** A batch ends at the row that takes it to this size, which keeps a few of them within any heap. */
    public static final int BYTES = 256 * 1024;

    /** Takes lines until the batch is full or they end. It is empty only if they had ended. */
    public static Batch take(Layout layout, Operation operation, LineReader lines, int origin) {
        List<Row> rows = new ArrayList<>(1024);
        for (long bytes = 0; bytes < BYTES; ) {
            byte[] line = lines.next();
            if (line == null) {
                break;
            }
            rows.add(new Row(layout, line));
            bytes += line.length + 16L;
        }
        return new Batch(layout.table(), operation, rows, origin);
    }

    /** For a route's steps: its rows if it holds whole rows of this table, else none. */
    public List<Row> rowsOf(String name) {
        return operation != Operation.DELETE && isOf(name) ? kept() : List.of();
    }

    /** For a route's steps: its keys if it holds deletes of this table, else none. */
    public List<Row> deletesOf(String name) {
        return operation == Operation.DELETE && isOf(name) ? kept() : List.of();
    }

    private boolean isOf(String name) {
        return name.equalsIgnoreCase(table.name()) || name.equalsIgnoreCase(table.schema() + "." + table.name());
    }

    /** The rows that no step has dropped. */
    public List<Row> kept() {
        for (int i = 0; i < rows.size(); i++) {
            if (rows.get(i).dropped()) {
                return rows.stream().filter(row -> !row.dropped()).toList();
            }
        }
        return rows;
    }

    @Override
    public String toString() {
        return rows.size() + " rows of " + table + " (" + operation.name().toLowerCase(Locale.ROOT) + ")";
    }
}
