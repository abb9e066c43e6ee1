package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.Violation;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.DataTypes;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.model.Column;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the rows of a table that a column's new definition does not allow.
 *
 * @param violations collects them
 * @param key the columns that identify a row there
 */
record ColumnChangeCheck(Sql sql, TempTables temps, TargetTable table, MySqlViolations violations, List<String> key) {
    /** Whether any value of the current column would change in the new column's type. */
    boolean findLossyValues(Column current, Column column) {
        if (column.generated() != null || TableDdl.declaredType(current).equals(TableDdl.declaredType(column))) {
            return false;
        }
        // Two long VARCHARs would not fit in one row.
        String longText = "longtext CHARACTER SET "
                + DataTypes.characterSet(current.type()).orElse("utf8mb4");
        boolean varchar = DataTypes.name(current.type()).equals("varchar");
        Column old = varchar ? Column.of(current.name(), DataTypes.of(longText)) : current;
        List<Column> columns = new ArrayList<>(List.of(old, column));
        columns.addAll(table.columns(key));
        List<String> names = new ArrayList<>(List.of(current.name(), current.name()));
        names.addAll(key);
        TempTables.TempTable both = temps.create(columns, 0);
        sql.run("INSERT IGNORE INTO " + both.name() + " SELECT " + Sql.quote(names) + " FROM " + table.from());
        String same = new TypeChange(current, column).preserves(both.field(0), both.field(1));
        String type = column.type().sql();
        Reason reason = new Reason(Violation.Kind.VALUE, table.name(), List.of(column.name()), type);
        String lossy = both.name() + " WHERE NOT (" + same + ")";
        boolean any = violations.find(reason, table.columns(key), both.fields(2, key.size()), lossy);
        temps.drop(both.name());
        return any;
    }

    /** Whether the column that now has this name holds a NULL that the new column forbids. */
    boolean findNulls(String name, Column column) {
        Reason reason = new Reason(Violation.Kind.NULL, table.name(), List.of(column.name()), "");
        String nulls = table.from() + " WHERE " + table.field(name) + " <=> NULL";
        return !column.nullable()
                && column.generated() == null
                && violations.find(reason, table.columns(key), table.fields(key), nulls);
    }
}
