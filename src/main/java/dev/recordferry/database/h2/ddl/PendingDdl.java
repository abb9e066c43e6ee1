package dev.recordferry.database.h2.ddl;

import dev.recordferry.database.h2.H2Ledger;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.Set;

/**
 * Names the tables whose definitions are under way, from before their first DDL statement until after their last, so
 * that the next import finishes what a crash cut short.
 */
public final class PendingDdl {
    private static final String TABLE = "recordferry_unfinished";

    private final Sql aside;
    private final String importer;

    public PendingDdl(Sql aside, String importer) {
        this.aside = aside;
        this.importer = importer;
    }

    Set<TableName> all() {
        return H2Ledger.exists(aside, TABLE)
                ? Set.copyOf(aside.list(
                        "SELECT schema_name, table_name FROM " + TABLE + " WHERE importer = ?",
                        row -> TableCatalog.name(row, 1),
                        importer))
                : Set.of();
    }

    void add(Collection<TableName> tables) {
        aside.run(
                "CREATE TABLE IF NOT EXISTS " + TABLE + " (importer varchar, schema_name varchar, table_name varchar)");
        for (TableName table : tables) {
            aside.run(
                    "MERGE INTO " + TABLE + " KEY (importer, schema_name, table_name) VALUES (?, ?, ?)",
                    importer,
                    table.schema(),
                    table.name());
        }
    }

    void remove(Collection<TableName> tables) {
        for (TableName table : tables) {
            aside.run(
                    "DELETE FROM " + TABLE + " WHERE importer = ? AND schema_name = ? AND table_name = ?",
                    importer,
                    table.schema(),
                    table.name());
        }
    }
}
