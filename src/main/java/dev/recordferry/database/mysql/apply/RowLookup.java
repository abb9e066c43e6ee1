package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.DataTypes;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.catalog.ValueCoercion;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.Lines;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the target's rows for many keys in one query. The keys are numbered and the server matches them, since under a
 * column's collation the row that it finds may spell its key differently.
 */
record RowLookup(TableMapping mapping, TargetTable target, boolean mariaDb) {
    /** For each key, in order, a line of all the target's columns. */
    List<Optional<byte[]>> find(Sql sql, List<byte[]> keys) {
        List<Column> columns = target.table().columns();
        ValueCodec values = new ValueCodec(target.name(), columns);
        String query = "SELECT %s, recordferry_keys.n FROM (%s) recordferry_keys JOIN %s ON %s"
                .formatted(
                        values.select(target.alias() + "."),
                        IntStream.range(0, keys.size())
                                .mapToObj(n -> selectKey(n, keys.get(n)))
                                .collect(Collectors.joining(" UNION ALL ")),
                        target.from(),
                        Sql.allOf(mapping.keyColumns().size(), this::matches));
        List<Optional<byte[]>> found = new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
        sql.about(target.name())
                .forEach(query, row -> found.set(row.getInt(columns.size() + 1), Optional.of(values.line(row))));
        return found;
    }

    private String selectKey(int number, byte[] key) {
        List<@Nullable String> parts = Lines.split(key);
        return "SELECT " + number + " AS n, " + Sql.join(parts.size(), i -> literal(i, parts.get(i)) + " AS k" + i);
    }

    private String literal(int position, @Nullable String value) {
        Column column = mapping.keyColumns().get(position);
        ValueCoercion coercion =
                new ValueCoercion(mapping.source().keyColumns().get(position).type(), column.type(), !mariaDb);
        String literal = ValueCodec.literal(column, value == null ? null : coercion.coerce(value));
        // One text among the numbers would make the server compare them all as doubles.
        boolean numeric = column.type().holds(Kind.INTEGER) || column.type().holds(Kind.DECIMAL);
        return numeric && literal.startsWith("'") ? "NULL" : literal;
    }

    /** Unlike a literal, a column of a derived table does not take the collation or type of what it is compared with. */
    private String matches(int position) {
        Column column = mapping.keyColumns().get(position);
        String key = "recordferry_keys.k" + position;
        Optional<String> characterSet = DataTypes.characterSet(column.type());
        if (characterSet.isPresent() && column.collation() != null) {
            key = "CONVERT(%s USING %s) COLLATE %s".formatted(key, characterSet.get(), Sql.quote(column.collation()));
        } else if (column.type().sql().matches("time(\\(.*)?")) {
            key = "CAST(" + key + " AS TIME(6))";
        }
        return target.field(column.name()) + " = " + key;
    }
}
