package dev.recordferry.database.sample;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Sampler;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Samples the tables of a SQL engine: a small one by a scan, a large one by short reads all over it. */
public abstract class SqlSampler implements Sampler {
    /** A longer text or binary value is cut by the server. */
    protected static final int LONGEST_VALUE = 1 << 16;

    /** Up to this size, a table is scanned for values of the columns that the sample shows empty. */
    private static final int SEARCHED_TABLE = 200_000;

    private static final int KEY_RANGES = 100;
    private static final Column COUNT = Column.of("n", DataType.of("bigint", DataType.Kind.INTEGER));

    /** Something indexed that a table's rows can be read in the order of; as a rule the newest come last. */
    public record Order(String sql, Column column) {}

    private final Catalog catalog;
    private final SqlTrials trials;
    private final Map<String, Long> counts = new HashMap<>();

    protected SqlSampler(Catalog catalog, SqlTrials.Server server) {
        this.catalog = catalog;
        this.trials = new SqlTrials(catalog, server);
    }

    /** What to select for a column, cut to {@link #LONGEST_VALUE} if asked. */
    protected abstract String field(Column column, boolean cut);

    /** How FROM names the table's own rows. */
    protected abstract String name(Table table);

    /** Runs a query for the fields of these columns, within the time limit. */
    protected abstract void read(Table fields, String query, Consumer<byte[]> each);

    /** The server's own estimate, which may be far off. */
    protected abstract long statistics(Table table);

    /** A condition that holds for about one row in so many, and for the same ones each time. */
    protected abstract String oneIn(Table table, long rows);

    protected abstract String literal(Column column, String value);

    /** A condition that a column has one of these values, which never fails for one of another type. */
    protected abstract String anyOf(Column column, Collection<String> values);

    protected Optional<Order> order(Table table) {
        return Stream.concat(table.key().stream(), indexed(table))
                .findFirst()
                .flatMap(table::column)
                .map(column -> new Order(Sql.quote(column.name()), column));
    }

    @Override
    public List<byte[]> sample(Table wanted, @Nullable String where) {
        Table own = own(wanted);
        Table table = own.withColumns(wanted.columns().stream()
                .map(column ->
                        column.withheld() ? column : own.column(column.name()).orElseThrow())
                .toList());
        long count = estimatedRows(own, where);
        if (count <= ROWS) {
            return count == 0 ? List.of() : take(table, ROWS, List.of(from(own, where)));
        }
        List<byte[]> rows =
                new ArrayList<>(take(table, ROWS, count < SMALL_TABLE ? scan(own, where) : spread(own, where)));
        if (rows.size() < ROWS / 4) {
            // The condition holds for few of the rows that were looked at, or the statistics are stale.
            add(rows, table, ROWS / 2, from(own, where) + " AND " + oneIn(own, Math.min(count, SMALL_TABLE) / ROWS));
        }
        ends(own, where)
                .forEach(from ->
                        add(rows, table, EXTRA_ROWS * (1 + own.partitions().size() / 4), from));
        addRareValues(rows, table, where);
        return rows;
    }

    @Override
    public long estimatedRows(Table table, @Nullable String where) {
        return counts.computeIfAbsent(from(table, where), from -> {
            List<String> count = values(
                    table,
                    COUNT,
                    "(SELECT COUNT(*) AS \"n\" FROM (SELECT 1 AS one FROM " + from + " LIMIT " + SMALL_TABLE
                            + ") found) counted");
            long exact = count.isEmpty() ? SMALL_TABLE : Long.parseLong(count.get(0));
            return exact < SMALL_TABLE ? exact : Math.max(SMALL_TABLE, statistics(table));
        });
    }

    @Override
    public List<Boolean> accepts(Table table, List<Map.Entry<String, List<byte[]>>> candidates) {
        return trials.run(own(table), table.columnNames(), candidates);
    }

    @Override
    public Set<String> occurring(Table table, @Nullable String where, String name, Collection<String> values) {
        Column column = own(table).column(name).orElseThrow();
        if (values.isEmpty()
                || (indexed(own(table)).noneMatch(name::equals) && estimatedRows(table, null) >= SMALL_TABLE)) {
            return Set.of();
        }
        Set<String> found = new HashSet<>(values(
                table,
                column,
                "(SELECT " + Sql.quote(name) + " FROM " + from(table, where) + " AND " + anyOf(column, values)
                        + " LIMIT " + SEARCHED_TABLE + ") found"));
        return values.stream().filter(found::contains).collect(toSet());
    }

    /** What follows FROM in queries that together give about a sample's worth of rows from all over a large table. */
    protected List<String> spread(Table table, @Nullable String where) {
        Order order = order(table).orElse(null);
        List<String> keys = order == null
                ? List.of()
                : KeyRanges.bisect(
                        KEY_RANGES,
                        (low, high) -> KeyRanges.middle(order.column().type().kind(), low, high),
                        middles -> neighbours(table, order, middles));
        if (order == null || keys.size() < KEY_RANGES / 4) {
            return scan(table, where);
        }
        // Every other range lies between two neighbours, and so may have just one row.
        return IntStream.range(1, keys.size())
                .mapToObj(i -> "%1$s AND %2$s >= %3$s AND %2$s < %4$s ORDER BY %2$s LIMIT %5$d"
                        .formatted(
                                from(table, where),
                                order.sql(),
                                literal(order.column(), keys.get(i - 1)),
                                literal(order.column(), keys.get(i)),
                                2 * ROWS / keys.size()))
                .toList();
    }

    protected final List<String> scan(Table table, @Nullable String where) {
        return List.of(from(table, where) + " AND " + oneIn(table, estimatedRows(table, where) / ROWS));
    }

    /** What follows FROM in queries whose first rows a random choice would miss, such as the newest. */
    protected List<String> ends(Table table, @Nullable String where) {
        return order(table).map(order -> from(table, where) + " ORDER BY " + order.sql() + " DESC").stream()
                .toList();
    }

    protected static String filter(@Nullable String where) {
        return where == null ? " WHERE TRUE" : " WHERE (" + where + "\n)";
    }

    protected final String from(Table table, @Nullable String where) {
        return name(table) + filter(where);
    }

    private List<String> neighbours(Table table, Order order, List<String> middles) {
        String key = Sql.quote(order.column().name());
        String first = "(SELECT %1$s AS %2$s FROM %3$s WHERE %1$s %4$s ORDER BY %1$s %5$s LIMIT 1)";
        List<String> reads = new ArrayList<>();
        for (String direction : List.of("ASC", "DESC")) {
            Stream.concat(
                            Stream.of("IS NOT NULL"),
                            middles.stream()
                                    .map(middle ->
                                            (direction.equals("ASC") ? ">= " : "< ") + literal(order.column(), middle)))
                    .forEach(bound -> reads.add(first.formatted(order.sql(), key, name(table), bound, direction)));
        }
        return values(table, order.column(), "(" + String.join(" UNION ALL ", reads) + ") found ORDER BY found." + key);
    }

    /** Each search ends after a few rows, and the next is for the columns that are still empty. */
    private void addRareValues(List<byte[]> rows, Table table, @Nullable String where) {
        List<Column> empty = emptyColumns(rows, table);
        if (!empty.isEmpty() && estimatedRows(table, null) > SEARCHED_TABLE) {
            Set<String> indexed = indexed(table).collect(toSet());
            empty.stream()
                    .filter(column -> column.nullable() && indexed.contains(column.name()))
                    .forEach(column -> add(rows, table, EXTRA_ROWS, from(table, where) + " AND " + hasValue(column)));
            return;
        }
        for (int before = Integer.MAX_VALUE;
                !empty.isEmpty() && empty.size() < before;
                empty = emptyColumns(rows, table)) {
            before = empty.size();
            add(
                    rows,
                    table,
                    EXTRA_ROWS,
                    from(table, where)
                            + empty.stream().map(SqlSampler::hasValue).collect(joining(" OR ", " AND (", ")")));
        }
    }

    private static List<Column> emptyColumns(List<byte[]> rows, Table table) {
        return IntStream.range(0, table.columns().size())
                .filter(i -> rows.stream().allMatch(row -> {
                    int start = Lines.fieldStart(row, i);
                    int end = Lines.fieldEnd(row, start);
                    return start == end || Lines.isNull(row, start, end);
                }))
                .mapToObj(table.columns()::get)
                .filter(column -> !column.withheld())
                .toList();
    }

    /** Unlike {@code IS NOT NULL}, this holds for a composite with a NULL in it. */
    private static String hasValue(Column column) {
        String name = Sql.quote(column.name());
        return column.type().holds(DataType.Kind.TEXT) ? name + " <> ''" : "NOT (" + name + " IS NULL)";
    }

    private static Stream<String> indexed(Table table) {
        return table.constraints().stream()
                .filter(index -> index.plain() && (index.unique() || index.kind() == Constraint.Kind.INDEX))
                .filter(index -> !index.definition().matches("(?s)(FULLTEXT|SPATIAL|USING (?!btree)).*"))
                .map(index -> index.columns().get(0));
    }

    /** Adds the first rows of a query, unless they are there already. */
    private void add(List<byte[]> rows, Table table, int limit, String from) {
        Set<ByteBuffer> known = rows.stream().map(ByteBuffer::wrap).collect(toSet());
        take(table, limit, List.of(from + " LIMIT " + limit)).stream()
                .filter(row -> !known.contains(ByteBuffer.wrap(row)))
                .forEach(rows::add);
    }

    private List<byte[]> take(Table table, int limit, List<String> froms) {
        String fields = table.columns().stream()
                .map(column -> column.withheld() ? "NULL" : field(column, mayBeLong(column.type())))
                .collect(joining(", "));
        Reservoir rows = new Reservoir(limit);
        read(
                table,
                froms.stream()
                        .map(from -> "(SELECT " + fields + " FROM " + from + ")")
                        .collect(joining(" UNION ALL ")),
                rows);
        return rows.rows();
    }

    private static boolean mayBeLong(DataType type) {
        return type.holds(DataType.Kind.BINARY)
                || (type.holds(DataType.Kind.TEXT) && (type.size() == null || type.size() > LONGEST_VALUE));
    }

    /** Each once, in the order of the query; none of them may be NULL. */
    private List<String> values(Table table, Column column, String from) {
        Set<String> values = new LinkedHashSet<>();
        read(
                table.withColumns(List.of(column)),
                "SELECT " + field(column, false) + " FROM " + from,
                row -> values.add(requireNonNull(Lines.value(row, 0, row.length))));
        return List.copyOf(values);
    }

    private Table own(Table table) {
        return catalog.table(table.name()).orElseThrow();
    }
}
