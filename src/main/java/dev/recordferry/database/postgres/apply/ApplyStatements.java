package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.Column;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Writes the staged rows. All tables that foreign keys connect are written by one statement, at whose end those keys are
 * checked, so that cycles need no order. Within a table, deletes come first and free their unique values.
 */
final class ApplyStatements {
    /** One part of a statement, and what each row that it writes counts as. */
    private record Part(
            TableName table, String name, String sql, LongFunction<RowWriter.Counts> counts, boolean touchesRow) {}

    private final Sql sql;
    private final TargetTables graph;
    private final CascadedDeletes fallout;

    ApplyStatements(Sql sql, TargetTables graph, CascadedDeletes fallout) {
        this.sql = sql;
        this.graph = graph;
        this.fallout = fallout;
    }

    /** @param reach the tables that the target's own rules may write to as well */
    void run(Set<TableName> reach, WriteCounts tally) {
        Set<TableName> tables = new TreeSet<>(fallout.displacedFrom());
        graph.stages().stream().filter(StagingTable::writes).forEach(stage -> tables.add(stage.name()));
        Set<TableName> ruled = graph.keys().stream()
                .filter(ForeignKey::writes)
                .map(ForeignKey::child)
                .filter(reach::contains)
                .collect(toSet());
        Map<TableName, Long> before = touched(ruled);
        // A merge reads the table's whole index, and the planner takes that for cheaper than it is.
        sql.run("SET LOCAL enable_mergejoin = off");
        Map<TableName, Long> ours = new HashMap<>();
        for (List<TableName> connected : graph.unconnected(tables)) {
            List<Part> parts = new ArrayList<>();
            connected.forEach(table -> addParts(table, parts));
            // The parts run in the order in which their results are read.
            List<Long> rows = sql.list(
                            parts.stream()
                                            .map(part -> part.name() + " AS (" + part.sql() + ")")
                                            .collect(joining(",\n", "WITH ", "\n"))
                                    + parts.stream()
                                            .map(part -> "(SELECT count(*) FROM " + part.name() + ")")
                                            .collect(joining(", ", "SELECT ARRAY[", "]")),
                            row -> List.of((Long[]) row.getArray(1).getArray()))
                    .get(0);
            for (int i = 0; i < parts.size(); i++) {
                tally.add(parts.get(i).table(), parts.get(i).counts().apply(rows.get(i)));
                ours.merge(parts.get(i).table(), parts.get(i).touchesRow() ? rows.get(i) : 0, Long::sum);
            }
        }
        sql.run("RESET enable_mergejoin");
        touched(ruled)
                .forEach((table, after) -> tally.cascaded(
                        table, Math.max(0, after - before.getOrDefault(table, 0L) - ours.getOrDefault(table, 0L))));
    }

    private void addParts(TableName name, List<Part> parts) {
        if (fallout.displacedFrom().contains(name)) {
            add(
                    parts,
                    name,
                    "DELETE FROM " + graph.relations().get(name).own() + " t WHERE " + CascadedDeletes.displaced("t")
                            + " RETURNING 1",
                    rows -> new RowWriter.Counts(0, 0, 0, 0, 0, rows, 0),
                    true);
        }
        StagingTable stage = graph.stage(name).orElse(null);
        if (stage == null) {
            return;
        }
        if (stage.hasDeletes() || stage.clearing()) {
            add(
                    parts,
                    name,
                    "DELETE FROM " + stage.table() + " t WHERE " + stage.deleted("t") + " RETURNING 1",
                    rows -> new RowWriter.Counts(0, 0, rows, 0, 0, 0, 0),
                    true);
        }
        if (!stage.hasUpserts()) {
            return;
        }
        List<Column> written = stage.destination().columns().values().stream()
                .filter(column -> column.generated() == null)
                .toList();
        String taken = stage.reinserts()
                ? add(
                        parts,
                        name,
                        "DELETE FROM " + stage.table() + " t USING " + stage.upserts() + " s WHERE "
                                + stage.sameKey("s", "t") + " AND s." + StagingTable.REINSERT + " RETURNING t.*",
                        rows -> RowWriter.Counts.NONE,
                        true)
                : null;
        List<Column> settable = written.stream()
                .filter(column -> !"ALWAYS".equals(column.identity())
                        && !(stage.key().contains(column.name()) && column.spelledOneWay()))
                .toList();
        LongFunction<RowWriter.Counts> updated = rows -> new RowWriter.Counts(0, rows, 0, 0, 0, 0, 0);
        String rest = stage.upserts();
        if (!stage.key().isEmpty() && !settable.isEmpty()) {
            // *<> compares the stored bytes, so it needs no equality for the type, and tells 1.5 from 1.50.
            String done = add(
                    parts,
                    name,
                    """
                    UPDATE %s t SET (%s) = ROW(%s) FROM %s s
                    WHERE %s%s AND ROW(%s)::record *<> ROW(%3$s)::record RETURNING %8$s""".formatted(
                                    stage.table(),
                                    list("", settable),
                                    list("s.", settable),
                                    stage.upserts(),
                                    stage.sameKey("s", "t"),
                                    stage.reinserts() ? " AND NOT s." + StagingTable.REINSERT : "",
                                    list("t.", settable),
                                    list("t.", stage.destination().keyColumns())),
                    updated,
                    true);
            // Most upserts are updates, and need not be looked for in the table a second time.
            rest = "(SELECT * FROM " + rest + " s WHERE NOT EXISTS (SELECT FROM " + done + " t WHERE "
                    + stage.sameKey("s", "t") + ") OFFSET 0)";
        }
        if (taken != null) {
            List<Column> own = stage.target().columns().stream()
                    .filter(column -> column.generated() == null && !written.contains(column))
                    .toList();
            add(
                    parts,
                    name,
                    insert(stage, Stream.concat(written.stream(), own.stream()).toList()) + list("s.", written)
                            + (own.isEmpty() ? "" : ", " + list("t.", own)) + " FROM " + taken + " t JOIN "
                            + stage.upserts() + " s ON " + stage.sameKey("s", "t") + " RETURNING 1",
                    updated,
                    false);
        }
        add(
                parts,
                name,
                insert(stage, written) + list("s.", written) + " FROM " + rest + " s WHERE NOT EXISTS (SELECT FROM "
                        + stage.table() + " t WHERE " + stage.sameKey("s", "t") + ") RETURNING 1",
                rows -> new RowWriter.Counts(rows, 0, 0, 0, 0, 0, 0),
                false);
    }

    private static String add(
            List<Part> parts, TableName table, String sql, LongFunction<RowWriter.Counts> counts, boolean touchesRow) {
        String name = "part" + parts.size();
        parts.add(new Part(table, name, sql, counts, touchesRow));
        return name;
    }

    private static String insert(StagingTable stage, List<Column> columns) {
        return "INSERT INTO " + Sql.quote(stage.name()) + (columns.isEmpty() ? "" : " (" + list("", columns) + ")")
                + " OVERRIDING SYSTEM VALUE SELECT ";
    }

    private static String list(String alias, List<Column> columns) {
        return columns.stream().map(column -> alias + Sql.quote(column.name())).collect(joining(", "));
    }

    /** How many rows of each table this transaction has updated or deleted so far, by whatever means. */
    private Map<TableName, Long> touched(Set<TableName> tables) {
        Map<TableName, Long> touched = new HashMap<>();
        if (!tables.isEmpty()) {
            Relations relations = graph.relations();
            sql.list(
                            "SELECT oid, pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid) FROM unnest("
                                    + Relations.oids(relations.withPartitions(
                                            tables.stream().map(relations::get).toList()))
                                    + ") oid",
                            row -> Map.entry(row.getLong(1), row.getLong(2)))
                    .forEach(entry -> touched.merge(
                            relations
                                    .root(relations.find(entry.getKey()).orElseThrow())
                                    .name(),
                            entry.getValue(),
                            Long::sum));
        }
        return touched;
    }
}
