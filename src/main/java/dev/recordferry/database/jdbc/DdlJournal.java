package dev.recordferry.database.jdbc;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Where DDL commits: what imports changed in the definitions before they failed or died. The ledger knows only what was
 * last completed, so without this a column that one of them added would pass for the target's own once the source has
 * dropped it again.
 */
public final class DdlJournal {
    public static final String TABLE = "recordferry_attempted";

    /** An engine's {@link #TABLE}, with the columns {@code importer}, {@code table_name} and {@code item}. */
    public interface Store {
        boolean exists();

        /** Outside the rows' transaction, and only if it is missing. */
        void create();

        /** What stands for a constraint there. It must never change. */
        String item(Constraint constraint);
    }

    private final Sql sql;
    private final String importer;
    private final Store store;

    public DdlJournal(Sql sql, String importer, Store store) {
        this.sql = sql;
        this.importer = importer;
        this.store = store;
    }

    /** Commits, ahead of the DDL, which columns and constraints of these tables are the source's. */
    public void note(List<Table> tables) {
        if (tables.isEmpty()) {
            return;
        }
        store.create();
        for (Table table : tables) {
            Stream.concat(
                            table.columns().stream().map(DdlJournal::item),
                            table.constraints().stream().map(store::item))
                    .forEach(item -> {
                        Object[] row = {importer, label(table.name()), item};
                        sql.run("DELETE FROM " + TABLE + " WHERE importer = ? AND table_name = ? AND item = ?", row);
                        sql.run("INSERT INTO " + TABLE + " VALUES (?, ?, ?)", row);
                    });
        }
        sql.commit();
    }

    public Noted read() {
        List<Map.Entry<String, String>> rows = store.exists()
                ? sql.list(
                        "SELECT table_name, item FROM " + TABLE + " WHERE importer = ?",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        importer)
                : List.of();
        return new Noted(rows.stream().collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet()))));
    }

    /** In the rows' transaction. */
    public void forget() {
        if (store.exists()) {
            sql.run("DELETE FROM " + TABLE + " WHERE importer = ?", importer);
        }
    }

    /** All that was noted since the last import that completed. */
    public final class Noted {
        private final Map<String, Set<String>> items;

        private Noted(Map<String, Set<String>> items) {
            this.items = items;
        }

        public boolean has(TableName table) {
            return !of(table).isEmpty();
        }

        /** The definition that was last completed, with all that was noted since as it is now. */
        public Table amend(Table applied, Table actual) {
            Set<String> noted = of(actual.name());
            return applied.withColumns(join(applied.columns(), noted, actual.columns(), DdlJournal::item))
                    .withConstraints(join(applied.constraints(), noted, actual.constraints(), store::item));
        }

        private Set<String> of(TableName table) {
            return items.getOrDefault(label(table), Set.of());
        }
    }

    private static <T> List<T> join(List<T> applied, Set<String> noted, List<T> actual, Function<T, String> item) {
        Map<String, T> all = new LinkedHashMap<>();
        Stream.concat(applied.stream(), actual.stream().filter(each -> noted.contains(item.apply(each))))
                .forEach(each -> all.put(item.apply(each), each));
        return List.copyOf(all.values());
    }

    private static String label(TableName table) {
        return table.schema().isEmpty() ? table.name() : Sql.quote(table);
    }

    private static String item(Column column) {
        return "COLUMN " + column.name();
    }
}
