package dev.recordferry.database.mysql.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.TargetTable;
import dev.recordferry.model.Constraint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A unique index on columns.
 *
 * @param lengths for each column, how much of it counts; 0 for all
 */
public record UniqueIndex(String name, List<String> columns, List<Integer> lengths) {
    /** Those that a table has now, but for any on an expression. */
    public static List<UniqueIndex> of(Sql sql, TargetTable place) {
        Map<String, UniqueIndex> indexes = new LinkedHashMap<>();
        sql.list(
                """
                SELECT index_name, COALESCE(column_name, ''), sub_part FROM information_schema.statistics
                WHERE table_schema = DATABASE() AND table_name = ? AND non_unique = 0 ORDER BY 1, seq_in_index""",
                row -> {
                    UniqueIndex index = indexes.computeIfAbsent(
                            row.getString(1), name -> new UniqueIndex(name, new ArrayList<>(), new ArrayList<>()));
                    index.columns().add(row.getString(2));
                    index.lengths().add(row.getInt(3));
                    return index;
                },
                place.storedAs());
        return indexes.values().stream()
                .filter(index -> !index.columns().contains(""))
                .toList();
    }

    /** One that is yet to be made. */
    public static UniqueIndex of(Constraint wanted) {
        List<Integer> lengths = wanted.columns().stream()
                .map(column -> Pattern.compile("[\"`]" + Pattern.quote(column) + "[\"`]\\((\\d+)\\)")
                        .matcher(wanted.definition()))
                .map(prefix -> prefix.find() ? Integer.parseInt(prefix.group(1)) : 0)
                .toList();
        return new UniqueIndex(wanted.name(), wanted.columns(), lengths);
    }

    /** What it holds for a row of this table. */
    public List<String> values(TargetTable place) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> lengths.get(i) == 0
                        ? place.field(columns.get(i))
                        : "LEFT(" + place.field(columns.get(i)) + ", " + lengths.get(i) + ")")
                .toList();
    }
}
