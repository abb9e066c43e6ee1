package dev.recordferry.database.h2.apply;

import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.jdbc.Sql;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.h2.util.HasSQL;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueCollectionBase;

/** Inserts values into a scratch table. */
final class BulkLoader {
    private BulkLoader() {}

    /** @param types those of the first columns; any further ones must be simple */
    static void run(Sql sql, String into, List<TypeInfo> types, Stream<List<Value>> values) {
        List<List<Value>> rows = values.toList();
        if (types.stream().anyMatch(BulkLoader::holdsRow)) {
            rows.forEach(row -> runWithCasts(sql, into, types, row));
        } else if (!rows.isEmpty()) {
            String marks = String.join(", ", Collections.nCopies(rows.get(0).size(), "?"));
            sql.with(connection -> {
                try (PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO " + into + " VALUES (" + marks + ")")) {
                    for (List<Value> row : rows) {
                        for (int i = 0; i < row.size(); i++) {
                            insert.setObject(i + 1, row.get(i));
                        }
                        insert.addBatch();
                    }
                    int[] counts = insert.executeBatch();
                    // The session caches the statement, and would keep the last row with it.
                    insert.clearParameters();
                    return counts;
                }
            });
        }
    }

    /**
     * Once H2 has to convert one field of a ROW, it converts all later fields to that field's type, without a word. So
     * each field is cast by itself, and none is left to convert.
     */
    private static void runWithCasts(Sql sql, String into, List<TypeInfo> types, List<Value> row) {
        List<Value> parameters = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < row.size(); i++) {
            values.add(cast(
                    row.get(i), i < types.size() ? types.get(i) : row.get(i).getType(), parameters));
        }
        sql.run("INSERT INTO " + into + " VALUES (" + values + ")", parameters.toArray());
    }

    private static String cast(Value value, TypeInfo type, List<Value> parameters) {
        if (value.getValueType() == Value.NULL) {
            return "NULL";
        }
        if (!holdsRow(type)) {
            parameters.add(value);
            return "CAST(? AS " + type.getSQL(HasSQL.DEFAULT_SQL_FLAGS) + ")";
        }
        boolean array = type.getValueType() == Value.ARRAY;
        StringJoiner parts = array ? new StringJoiner(", ", "ARRAY[", "]") : new StringJoiner(", ", "ROW(", ")");
        Value[] values = ((ValueCollectionBase) value).getList();
        for (int i = 0; i < values.length; i++) {
            parts.add(cast(
                    values[i],
                    array
                            ? (TypeInfo) type.getExtTypeInfo()
                            : DataTypes.fields(type).get(i),
                    parameters));
        }
        return parts.toString();
    }

    private static boolean holdsRow(TypeInfo type) {
        return type.getValueType() == Value.ROW
                || (type.getValueType() == Value.ARRAY && holdsRow((TypeInfo) type.getExtTypeInfo()));
    }
}
