package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** @param column the first of the key, quoted */
record PostgresKeyRanges(
        PostgresSnapshot snapshot,
        Table table,
        @Nullable String where,
        String column,
        UnaryOperator<LineReader> metered)
        implements KeyRanges {

    private static final String INDEXED_LEAVES = """
            SELECT count(DISTINCT indrelid) FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
            WHERE indrelid = ANY (%s) AND attname = %s AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype)
              AND indisunique AND indisvalid AND indpred IS NULL""";

    /** The leaves whose rows are stored mostly in the order of the column, as far as the last ANALYZE saw. */
    private static final String ORDERED_LEAVES = """
            SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            JOIN pg_stats ON schemaname = nspname AND tablename = relname AND NOT inherited
            WHERE c.oid = ANY (%s) AND attname = %s AND abs(correlation) > 0.8""";

    static Optional<KeyRanges> of(
            PostgresSnapshot snapshot, Table table, @Nullable String where, UnaryOperator<LineReader> metered) {
        String first = table.key().get(0);
        List<Relations.Relation> leaves = snapshot.slicer().leaves(table);
        TableSlicer.Rows rows = snapshot.slicer().rows(table, where);
        String query = INDEXED_LEAVES.formatted(Relations.oids(leaves), Sql.literal(first));
        return !leaves.isEmpty() && snapshot.numbers(table, query, rows.from()).get(0)[0] == leaves.size()
                ? Optional.of(new PostgresKeyRanges(snapshot, table, where, Sql.quote(first), metered))
                : Optional.empty();
    }

    @Override
    public Optional<Range> bounds() {
        String query =
                "SELECT min(%1$s), max(%1$s) FROM %2$s HAVING min(%1$s) IS NOT NULL".formatted(column, rows().from());
        return snapshot.numbers(table, query, rows().from()).stream()
                .map(ends -> new Range(ends[0], ends[1]))
                .findFirst();
    }

    /** A table that is stored in no order is counted whole, since each of its slices would report most ranges. */
    @Override
    public List<Supplier<LineReader>> counts(boolean bitmaps) {
        String select = "SELECT %s >> %s, count(*)".formatted(column, RANGE_BITS)
                + (bitmaps ? ", bit_or(1::int8 << (" + column + " & 63)::int)" : "");
        List<TableSlicer.Rows> slices = snapshot.slicer().divide(table, where);
        return (slices.size() > 1 && isStoredInOrder() ? slices : List.of(rows()))
                .stream()
                        .map(part -> select + " FROM " + part.from() + " GROUP BY 1")
                        .<Supplier<LineReader>>map(
                                query -> () -> metered.apply(snapshot.copyGroups(table, query, rows().from())))
                        .toList();
    }

    private boolean isStoredInOrder() {
        List<Relations.Relation> leaves = snapshot.slicer().leaves(table).stream()
                .filter(leaf -> leaf.pages() > 0)
                .toList();
        String query = ORDERED_LEAVES.formatted(
                Relations.oids(leaves), Sql.literal(table.key().get(0)));
        return snapshot.numbers(table, query, rows().from()).get(0)[0] == leaves.size();
    }

    private TableSlicer.Rows rows() {
        return snapshot.slicer().rows(table, where);
    }

    /** One index scan for each range. */
    @Override
    public LineReader keys(List<Range> ranges) {
        String query = """
                SELECT found.* FROM unnest(%s, %s) wanted (recordferry_low, recordferry_high),
                LATERAL (SELECT %s FROM %s OFFSET 0) found""".formatted(
                        array(ranges, Range::low),
                        array(ranges, Range::high),
                        Sql.quote(table.key()),
                        rows().and(column + " BETWEEN recordferry_low AND recordferry_high")
                                .from());
        return metered.apply(snapshot.copy(table, query, rows().from()));
    }

    private static String array(List<Range> ranges, ToLongFunction<Range> end) {
        return ranges.stream()
                .map(range -> Long.toString(end.applyAsLong(range)))
                .collect(joining(",", "'{", "}'::int8[]"));
    }
}
