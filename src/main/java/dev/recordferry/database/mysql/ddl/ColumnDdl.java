package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;

/** Column definitions for CREATE TABLE and ALTER TABLE. */
public final class ColumnDdl {
    private ColumnDdl() {}

    static String definition(Column column) {
        String start = Sql.quote(column.name()) + " " + declaredType(column);
        if (column.generated() != null) {
            return start + " GENERATED ALWAYS AS " + column.generated();
        }
        return start
                + (column.nullable() ? " NULL" : " NOT NULL")
                + TableCatalog.defaultClause(column)
                + (column.identity() == null ? "" : " AUTO_INCREMENT");
    }

    /** With its default or expression, but nullable, and accepting any text in place of JSON. */
    public static String unconstrained(Column column) {
        return Sql.quote(column.name()) + " " + type(column)
                + (column.generated() == null
                        ? " NULL" + TableCatalog.defaultClause(column)
                        : " GENERATED ALWAYS AS " + column.generated());
    }

    /** The type that holds its values in a temporary table. */
    static String type(Column column) {
        return column.type().holds(DataType.Kind.JSON)
                ? "longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
                : declaredType(column);
    }

    static String declaredType(Column column) {
        return column.type().sql() + (column.collation() == null ? "" : " COLLATE " + Sql.quote(column.collation()));
    }
}
