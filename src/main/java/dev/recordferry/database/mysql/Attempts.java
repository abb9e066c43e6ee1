package dev.recordferry.database.mysql;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What imports changed in the definitions before they failed or died. The ledger knows only what was last completed, so
 * without this a column that one of them added would pass for the target's own once the source has dropped it again.
 */
final class Attempts {
    private static final String TABLE = "recordferry_attempted";

    private final Connections connections;
    private final Sql sql;
    private final String importer;

    Attempts(Connections connections, Sql sql, String importer) {
        this.connections = connections;
        this.sql = sql;
        this.importer = importer;
    }

    /** Commits, ahead of the DDL, which columns and constraints of these tables are the source's. */
    void note(List<Table> tables) {
        if (tables.isEmpty()) {
            return;
        }
        LedgerTables.createAside(
                connections,
                List.of(
                        "CREATE TABLE IF NOT EXISTS " + TABLE
                                + " (importer varchar(200), table_name varchar(64), item varchar(200), PRIMARY KEY (importer, table_name, item))"));
        for (Table table : tables) {
            Stream.concat(
                            table.columns().stream().map(Attempts::item),
                            table.constraints().stream().map(Attempts::item))
                    .forEach(item -> sql.run(
                            "REPLACE INTO " + TABLE + " VALUES (?, ?, ?)",
                            importer,
                            table.name().name(),
                            item));
        }
        sql.commit();
    }

    /** For each table, what was noted of it. */
    Map<TableName, Set<String>> read() {
        return LedgerTables.exists(sql, TABLE)
                ? sql
                        .list(
                                "SELECT table_name, item FROM " + TABLE + " WHERE importer = ?",
                                row -> Map.entry(new TableName("", row.getString(1)), row.getString(2)),
                                importer)
                        .stream()
                        .collect(groupingBy(Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, toSet())))
                : Map.of();
    }

    /** In the rows' transaction. */
    void forget() {
        if (LedgerTables.exists(sql, TABLE)) {
            sql.run("DELETE FROM " + TABLE + " WHERE importer = ?", importer);
        }
    }

    /** The definition that was last completed, with all that was noted since as it is now. */
    static Table amend(Table applied, Set<String> noted, Table actual) {
        return applied.withColumns(amend(applied.columns(), noted, actual.columns(), Attempts::item))
                .withConstraints(amend(applied.constraints(), noted, actual.constraints(), Attempts::item));
    }

    private static <T> List<T> amend(List<T> applied, Set<String> noted, List<T> actual, Function<T, String> item) {
        Map<String, T> all = new LinkedHashMap<>();
        Stream.concat(applied.stream(), actual.stream().filter(each -> noted.contains(item.apply(each))))
                .forEach(each -> all.put(item.apply(each), each));
        return List.copyOf(all.values());
    }

    private static String item(Column column) {
        return "COLUMN " + column.name();
    }

    private static String item(Constraint constraint) {
        return ConstraintDdl.drop(constraint).substring("DROP ".length());
    }
}
