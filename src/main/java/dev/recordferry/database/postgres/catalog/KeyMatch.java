package dev.recordferry.database.postgres.catalog;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import java.util.List;

/**
 * How a foreign key pairs child rows with parent rows, as SQL.
 *
 * @param temporal whether the last column is a PERIOD, which several parent rows may cover together
 */
public record KeyMatch(List<String> columns, List<String> referenced, boolean temporal) {
    public static KeyMatch of(Constraint key) {
        return new KeyMatch(key.columns(), key.referencedColumns(), key.temporal());
    }

    /** The condition that a child row refers to a parent row, given their aliases. */
    String joins(String childRow, String parentRow) {
        return temporal
                ? ForeignKey.equal(childRow, columns.subList(0, columns.size() - 1), parentRow, referenced) + " AND "
                        + period(childRow, columns) + " && " + period(parentRow, referenced)
                : ForeignKey.equal(childRow, columns, parentRow, referenced);
    }

    /**
     * The condition that a child row needs a parent and has none.
     *
     * @param parents where to look, each as {@code table p WHERE condition}
     */
    public String lacksParent(String childRow, List<String> parents) {
        List<String> found = parents.stream()
                .map(rows -> " FROM " + rows + " AND " + joins(childRow, "p"))
                .toList();
        String needsOne = ForeignKey.allSet(childRow, columns);
        if (!temporal) {
            return needsOne
                    + found.stream()
                            .map(rows -> " AND NOT EXISTS (SELECT" + rows + ")")
                            .collect(joining());
        }
        String periods = found.stream()
                .map(rows -> "SELECT " + period("p", referenced) + rows)
                .collect(joining(" UNION ALL "));
        return "%s AND ((SELECT range_agg(part) FROM (%s) parts (part)) @> %s) IS NOT TRUE"
                .formatted(needsOne, periods, period(childRow, columns));
    }

    /** The query for rows that refer to no parent. */
    public String orphans(String child, String parent) {
        return "SELECT c.* FROM " + child + " c WHERE " + lacksParent("c", List.of(parent + " p WHERE true"));
    }

    private static String period(String row, List<String> names) {
        return row + "." + Sql.quote(names.get(names.size() - 1));
    }
}
