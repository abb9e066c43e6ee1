package dev.recordferry.database.postgres.read;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.subset.Edge;
import dev.recordferry.database.KeyLookup;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.read.KeyQueries;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows references under a snapshot, on the connections of its readers. */
record PostgresKeyLookup(PostgresSnapshot snapshot) implements KeyLookup {
    /** Most other encodings admit bytes that have no equivalent in UTF-8. */
    @Override
    public boolean mayHoldUndecodableText() {
        return snapshot.sql().exists("SELECT 1 WHERE current_setting('server_encoding') NOT IN ('UTF8', 'LATIN1')");
    }

    @Override
    public boolean isIndexed(TableName name, List<Column> columns, @Nullable String condition) {
        Table table = snapshot.catalog().table(name).orElseThrow();
        Predicate<List<Constraint>> indexed = indexes -> KeyQueries.indexed(indexes, columns, condition);
        boolean eachPartition = !table.partitions().isEmpty()
                && table.partitions().stream()
                        .allMatch(part -> part.partitionBy() != null || indexed.test(part.constraints()));
        return KeyQueries.haveLiterals(columns) && (eachPartition || indexed.test(table.constraints()));
    }

    @Override
    public LineReader find(
            Table table, List<Column> by, List<byte[]> values, @Nullable String where, List<String> conditions) {
        return KeyQueries.find(
                snapshot, table, by, KeyQueries.literals(by, values, KeyQueries::literal), where, conditions);
    }

    @Override
    public LineReader join(Edge edge) {
        String equal = KeyQueries.joinCondition(snapshot.catalog(), edge, (child, childValue, parent, parentValue) -> {
            if (!KeyQueries.comparable(child, parent)) {
                return parentValue + "::text = " + childValue + "::text COLLATE \"C\"";
            }
            // Without the cast, citext and text would be compared as text.
            return KeyQueries.isText(parent)
                    ? "%s = CAST(%s AS %s) COLLATE %s"
                            .formatted(
                                    parentValue,
                                    childValue,
                                    baseType(edge.parent(), parent),
                                    requireNonNullElse(parent.collation(), "\"default\""))
                    : parentValue + " = " + childValue;
        });
        String query = "SELECT %s FROM %s c JOIN %s p ON %s"
                .formatted(KeyQueries.joinFields(edge), rows(edge.child()), rows(edge.parent()), equal);
        return snapshot.copy(snapshot.catalog().table(edge.child()).orElseThrow(), query, rows(edge.child()));
    }

    @Override
    public String inPartitions(List<TableName> partitions) {
        Relations relations = snapshot.relations();
        List<Relations.Relation> all =
                relations.withPartitions(partitions.stream().map(relations::get).toList());
        return "tableoid = ANY (" + Relations.oids(all) + ")";
    }

    /** Without a length or a domain, to which a cast could cut a value or fail. */
    private String baseType(TableName table, Column column) {
        return snapshot.sql()
                .text("SELECT format_type(pg_typeof(COALESCE((SELECT %s FROM %s LIMIT 0), NULL)), -1)"
                        .formatted(Sql.quote(column.name()), rows(table)));
    }

    private String rows(TableName table) {
        return snapshot.relations().get(table).ownRows();
    }
}
