package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A unique index of a staged table, other than on its key.
 *
 * @param expressions what it holds
 * @param condition which rows it holds
 * @param inputs the columns that both read
 */
record UniqueIndex(
        StagingTable stage,
        String name,
        List<String> expressions,
        String condition,
        List<String> inputs,
        boolean nullsDistinct) {
    static List<UniqueIndex> all(Sql sql, TargetTables graph) {
        Relations relations = graph.relations();
        List<Relations.Relation> tables = relations.withPartitions(graph.upserting().stream()
                .map(stage -> relations.get(stage.name()))
                .toList());
        return sql
                .list("""
                SELECT i.indrelid, x.relname, ARRAY(SELECT pg_get_indexdef(i.indexrelid, k, false) FROM generate_series(1, i.indnkeyatts) k),
                       concat_ws(' AND ', 'true', pg_get_expr(i.indpred, i.indrelid), pg_get_partition_constraintdef(i.indrelid)), %s,
                       (to_jsonb(i) ->> 'indnullsnotdistinct')::boolean IS NOT TRUE, i.indexprs IS NULL
                FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                WHERE i.indrelid = ANY (%s) AND i.indisunique AND i.indisready AND NOT x.relispartition
                ORDER BY i.indexrelid""".formatted(TableCatalog.indexInputs(), Relations.oids(tables)), row -> {
                    StagingTable stage = graph.stage(relations
                                    .root(relations.find(row.getLong(1)).orElseThrow())
                                    .name())
                            .orElseThrow();
                    UniqueIndex index = new UniqueIndex(
                            stage,
                            row.getString(2),
                            Relations.texts(row, 3),
                            row.getString(4),
                            Relations.texts(row, 5),
                            row.getBoolean(6));
                    boolean onKey = row.getBoolean(7)
                            && !stage.key().isEmpty()
                            && stage.key().containsAll(index.inputs())
                            && index.inputs().containsAll(stage.key());
                    return Optional.of(index).filter(found -> !onKey);
                })
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /**
     * FROM and WHERE clauses that pair each row {@code t} of the target with the upsert {@code s}, of another key, that
     * wants its value. Both have the key's columns, and {@code t} its tableoid and ctid.
     */
    String contests() {
        String same = IntStream.range(0, expressions.size())
                .mapToObj(i -> nullsDistinct
                        ? "t.recordferry_%1$d = s.recordferry_%1$d".formatted(i)
                        : "ARRAY[t.recordferry_%1$d] = ARRAY[s.recordferry_%1$d]".formatted(i))
                .collect(joining(" AND "));
        return " FROM " + entries(stage.table(), "tableoid, ctid, ") + " t JOIN "
                + entries(stage.future() + " future", "") + " s ON " + same + " WHERE (" + stage.sameKey("s", "t")
                + ") IS NOT TRUE";
    }

    /** The query for upserts that share their value with another upsert. */
    String twins() {
        String values = IntStream.range(0, expressions.size())
                .mapToObj(i -> "recordferry_" + i)
                .collect(joining(", "));
        return "SELECT * FROM (SELECT *, count(*) OVER (PARTITION BY " + values + ") AS recordferry_twins FROM "
                + entries(stage.future() + " future", "") + " s"
                + (nullsDistinct ? " WHERE num_nulls(" + values + ") = 0" : "")
                + ") counted WHERE recordferry_twins > 1";
    }

    private String entries(String rows, String first) {
        return "(SELECT " + first
                + stage.key().stream().map(column -> Sql.quote(column) + ", ").collect(joining())
                + IntStream.range(0, expressions.size())
                        .mapToObj(i -> expressions.get(i) + " AS recordferry_" + i)
                        .collect(joining(", "))
                + " FROM " + rows + " WHERE " + condition + ")";
    }
}
