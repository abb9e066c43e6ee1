package dev.recordferry.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of one table: what a Camel exchange carries.
 *
 * @param origin in an export, the slice that it was read from
 * @param nameCheck throws for an unknown table name
 * @param ancestors the tables that it inherits from; a route may ask for its rows by their names too
 */
public record Batch(
        TableName table,
        Operation operation,
        List<Row> rows,
        @Nullable Origin origin,
        Consumer<String> nameCheck,
        List<TableName> ancestors) {
    /** A batch ends at the row that takes it to this size, which keeps a few of them within any heap. */
    public static final int BYTES = 256 * 1024;

    /** The reader of a batch, which later steps of the route hand the batch back to. */
    public interface Origin {}

    public Batch(TableName table, Operation operation, List<Row> rows) {
        this(table, operation, rows, null, name -> {}, List.of());
    }

    /** Takes lines until the batch is full or they end. It is empty only if they had ended. */
    public static Batch take(Layout layout, Operation operation, LineReader lines) {
        List<Row> rows = new ArrayList<>(1024);
        for (long bytes = 0; bytes < BYTES; ) {
            byte[] line = lines.next();
            if (line == null) {
                break;
            }
            rows.add(new Row(layout, line));
            bytes += line.length + 16L;
        }
        return new Batch(layout.table(), operation, rows);
    }

    public Batch withOrigin(Origin reader) {
        return new Batch(table, operation, rows, reader, nameCheck, ancestors);
    }

    public Batch forFilters(Consumer<String> check, List<TableName> inheritsFrom) {
        return new Batch(table, operation, rows, origin, check, inheritsFrom);
    }

    /** For a route's steps: its rows if it holds whole rows of this table, else none. The table must exist. */
    public List<Row> rowsOf(String name) {
        nameCheck.accept(name);
        return optionalRowsOf(name);
    }

    /** For a route's steps: its keys if it holds deletes of this table, else none. The table must exist. */
    public List<Row> deletesOf(String name) {
        nameCheck.accept(name);
        return optionalDeletesOf(name);
    }

    /** As {@link #rowsOf}, for a table that may be absent. */
    public List<Row> optionalRowsOf(String name) {
        return operation != Operation.DELETE && isOf(name) ? kept() : List.of();
    }

    /** As {@link #deletesOf}, for a table that may be absent. */
    public List<Row> optionalDeletesOf(String name) {
        return operation == Operation.DELETE && isOf(name) ? kept() : List.of();
    }

    private boolean isOf(String name) {
        return names(name, table) || ancestors.stream().anyMatch(ancestor -> names(name, ancestor));
    }

    /** Whether a name in a route means this table. */
    public static boolean names(String name, TableName table) {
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
