package dev.recordferry.database.h2.apply;

import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import java.util.List;
import java.util.StringJoiner;
import org.h2.value.Value;

/** Finds the planned updates that would change nothing, and those that H2 cannot make. */
final class UnchangedRows {
    private UnchangedRows() {}

    static void mark(Sql sql, TablePlan plan, DataTypes types) {
        String update = """
                UPDATE %s f SET fate = %s WHERE f.n %s AND %s AND %s (
                  SELECT 1 FROM %s r LEFT JOIN %s t USE INDEX () ON t._ROWID_ = f.rid WHERE r.%s = f.n AND (%s))""";
        List<Column> fixed =
                plan.written().stream().filter(UnchangedRows::neverUpdated).toList();
        for (String chunk : plan.chunks()) {
            sql.run(update.formatted(
                    plan.fates(),
                    RowAction.SAME.literal(),
                    chunk,
                    RowAction.UPDATE.is(),
                    "NOT EXISTS",
                    plan.rows(),
                    plan.name(),
                    TablePlan.NUMBER,
                    differs(plan.written(), types)));
            if (!fixed.isEmpty()) {
                sql.run(update.formatted(
                        plan.fates(),
                        RowAction.REINSERT.literal(),
                        chunk,
                        RowAction.UPDATE.is(),
                        "EXISTS",
                        plan.rows(),
                        plan.name(),
                        TablePlan.NUMBER,
                        differs(fixed, types)));
            }
        }
    }

    static boolean neverUpdated(Column column) {
        return "ALWAYS".equals(column.identity());
    }

    /** To H2 texts can be equal in another case or padding, and times at another offset. */
    private static String differs(List<Column> columns, DataTypes types) {
        StringJoiner any = new StringJoiner(" OR ").add("FALSE");
        for (Column column : columns) {
            String name = Sql.quote(column.name());
            any.add("t." + name + " IS DISTINCT FROM r." + name);
            switch (types.of(column.type()).getValueType()) {
                case Value.CHAR,
                        Value.VARCHAR,
                        Value.VARCHAR_IGNORECASE,
                        Value.TIME_TZ,
                        Value.TIMESTAMP_TZ,
                        Value.ARRAY,
                        Value.ROW ->
                    any.add("STRINGTOUTF8(CAST(t.%s AS VARCHAR)) <> STRINGTOUTF8(CAST(r.%s AS VARCHAR))"
                            .formatted(name, name));
                default -> {}
            }
        }
        return any.toString();
    }
}
