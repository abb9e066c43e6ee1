package dev.recordferry.database.h2.apply;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.database.h2.internal.H2Type;
import dev.recordferry.database.h2.internal.ValueCodec;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Reads the target's rows for many keys in one query. The keys are numbered and H2 matches them, since the row that it
 * finds may spell its key differently, as in a VARCHAR_IGNORECASE.
 */
record RowLookup(Sql sql, TableCatalog catalog) {
    /** For each key, in order, a line of all the target's columns. A key that is invalid for its types finds none. */
    List<Optional<byte[]>> find(TableMapping mapping, List<byte[]> keys) {
        TableName name = mapping.target().name();
        new WriteSafetyCheck(sql).refuse(name, "SELECT");
        List<String> key = mapping.keyColumns().stream().map(Column::name).toList();
        List<H2Type> types = Table.of(name, catalog.columns(name), List.of()).withKey(key).keyColumns().stream()
                .map(column -> catalog.types().type(column.type()))
                .toList();
        List<String> rows = new ArrayList<>();
        List<Object> parameters = new ArrayList<>();
        for (int n = 0; n < keys.size(); n++) {
            int number = n;
            H2Type.coerceAll(Lines.split(keys.get(n)), types)
                    .map(values -> Sql.join(types.size(), i -> types.get(i).cast(values.get(i), parameters)))
                    .ifPresent(casts -> rows.add("(" + number + ", " + casts + ")"));
        }
        List<Optional<byte[]>> found = new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
        if (rows.isEmpty()) {
            return found;
        }
        String query = "SELECT k.n, %s FROM (VALUES %s) k (n, %s) JOIN %s t ON %s"
                .formatted(
                        SqlFragments.of("t", mapping.target().columnNames()),
                        String.join(", ", rows),
                        Sql.join(key.size(), i -> "k" + i),
                        Sql.quote(name),
                        Sql.allOf(key.size(), i -> "t." + Sql.quote(key.get(i)) + " IS NOT DISTINCT FROM k.k" + i));
        sql.about(name)
                .forEach(
                        query,
                        row -> found.set(row.getInt(1), Optional.of(withoutFirstField(ValueCodec.line(row)))),
                        parameters.toArray());
        return found;
    }

    private static byte[] withoutFirstField(byte[] line) {
        return Arrays.copyOfRange(line, Lines.fieldStart(line, 1), line.length);
    }
}
