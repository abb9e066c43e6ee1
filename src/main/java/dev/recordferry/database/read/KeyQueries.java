package dev.recordferry.database.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.config.subset.Edge;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The SQL and the choice of indexes that the engines' implementations of {@code KeyLookup} share. */
public final class KeyQueries {
    private static final Pattern INTEGER = Pattern.compile("-?\\d+");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern NOT_FOR_EQUALITY =
            Pattern.compile("(?i)\\b(USING (gin|brin|gist|spgist)|FULLTEXT|SPATIAL|INVISIBLE|IGNORED|COLLATE)\\b");

    private KeyQueries() {}

    /** The definitions of some of a table's columns. */
    public static List<Column> columns(Catalog catalog, TableName table, List<String> names) {
        Table definition = catalog.table(table).orElseThrow();
        return names.stream().map(name -> definition.column(name).orElseThrow()).toList();
    }

    /** Whether a literal of every value compares as the value does. */
    public static boolean haveLiterals(List<Column> columns) {
        return columns.stream()
                .map(Column::type)
                .noneMatch(type -> type.array() || type.kind() == Kind.OTHER || type.kind() == Kind.JSON);
    }

    /** Whether one of these indexes narrows a search by the columns to about the rows that it wants. */
    public static boolean indexed(List<Constraint> constraints, List<Column> columns, @Nullable String condition) {
        List<String> names = columns.stream().map(Column::name).toList();
        Predicate<String> fixed = name -> names.contains(name)
                || (condition != null
                        && Pattern.compile("(?i)\\b" + Pattern.quote(name) + "\\W?\\s*=")
                                .matcher(condition)
                                .find());
        return constraints.stream()
                .filter(index -> index.plain() && (index.unique() || index.index()))
                .filter(index -> !NOT_FOR_EQUALITY.matcher(index.definition()).find())
                .anyMatch(index -> {
                    List<String> usable =
                            index.columns().stream().takeWhile(fixed).toList();
                    // The last column of a composite key is the selective one, as in (tenant_id, order_id).
                    return usable.contains(names.get(names.size() - 1))
                            || (index.unique() && usable.equals(index.columns()));
                });
    }

    /**
     * A literal without a type, which the server reads as the column's without cutting or rounding it. A number that a
     * signed integer column cannot hold becomes NULL, since it would fail there or keep the index from being used.
     */
    public static String literal(Column column, String value) {
        if (column.type().holds(Kind.INTEGER)
                && (!INTEGER.matcher(value).matches()
                        || new BigInteger(value).bitLength()
                                >= requireNonNullElse(column.type().size(), Long.SIZE))) {
            return "NULL";
        }
        boolean number = column.type().holds(Kind.INTEGER) || column.type().holds(Kind.DECIMAL);
        return number && NUMBER.matcher(value).matches() ? value : Sql.literal(value);
    }

    /** The literals of each line's fields. */
    public static List<List<String>> literals(
            List<Column> columns, List<byte[]> values, BiFunction<Column, String, String> literal) {
        return values.stream()
                .map(Lines::split)
                .map(fields -> IntStream.range(0, columns.size())
                        .mapToObj(i -> literal.apply(columns.get(i), requireNonNull(fields.get(i))))
                        .toList())
                .toList();
    }

    /** {@code KeyLookup.find}, given the values as {@link #literals}, for a server that uses indexes for {@code OR}. */
    public static LineReader find(
            Snapshot snapshot,
            Table table,
            List<Column> by,
            List<List<String>> literals,
            @Nullable String where,
            List<String> conditions) {
        return snapshot.slices(table, both(anyOf(by, literals), where), conditions)
                .get(0)
                .rows()
                .get();
    }

    /** Such as {@code tenant = 1 AND id IN (7, 8) OR tenant = 2 AND id IN (7)}. The most varied column gets the lists. */
    public static String anyOf(List<Column> columns, List<List<String>> literals) {
        int listed = IntStream.range(0, columns.size())
                .boxed()
                .max(Comparator.comparingLong(
                        i -> literals.stream().map(row -> row.get(i)).distinct().count()))
                .orElseThrow();
        Map<String, List<String>> lists = new LinkedHashMap<>();
        for (List<String> row : literals) {
            String others = IntStream.range(0, columns.size())
                    .filter(i -> i != listed)
                    .mapToObj(i -> Sql.quote(columns.get(i).name()) + " = " + row.get(i) + " AND ")
                    .collect(joining());
            lists.computeIfAbsent(others, first -> new ArrayList<>()).add(row.get(listed));
        }
        String name = Sql.quote(columns.get(listed).name());
        return lists.entrySet().stream()
                .map(list -> list.getKey() + name + " IN (" + String.join(", ", list.getValue()) + ")")
                .collect(joining(" OR "));
    }

    /** Either may be null, for no condition, and may end in a comment. */
    public static @Nullable String both(@Nullable String first, @Nullable String second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        return "(" + first + "\n) AND (" + second + "\n)";
    }

    /** The equality of an edge's columns, where {@code c} is the child and {@code p} the parent. */
    public static String joinCondition(Catalog catalog, Edge edge, Equality equality) {
        List<Column> children = columns(catalog, edge.child(), edge.columns());
        List<Column> parents = columns(catalog, edge.parent(), edge.referenced());
        return Sql.allOf(children.size(), i -> {
            Column child = children.get(i);
            Column parent = parents.get(i);
            return equality.of(child, "c." + Sql.quote(child.name()), parent, "p." + Sql.quote(parent.name()));
        });
    }

    /** The fields of {@code KeyLookup.join}, under the aliases of {@link #joinCondition}. */
    public static String joinFields(Edge edge) {
        return Sql.join(edge.columns(), name -> "c." + Sql.quote(name)) + ", "
                + Sql.join(edge.referenced(), name -> "p." + Sql.quote(name));
    }

    /** Whether a server compares values of these types. Others, such as a number and a string, are compared as text. */
    public static boolean comparable(Column a, Column b) {
        return a.type().array() == b.type().array() && family(a) == family(b);
    }

    public static boolean isText(Column column) {
        return !column.type().array() && family(column) == Kind.TEXT;
    }

    private static Kind family(Column column) {
        return switch (column.type().kind()) {
            case INTEGER, FLOAT -> Kind.DECIMAL;
            case PADDED_TEXT -> Kind.TEXT;
            case DATE, TIMESTAMP_TZ -> Kind.TIMESTAMP;
            default -> column.type().kind();
        };
    }

    /** Writes the comparison of two columns, given an expression for each. */
    public interface Equality {
        String of(Column child, String childValue, Column parent, String parentValue);
    }
}
