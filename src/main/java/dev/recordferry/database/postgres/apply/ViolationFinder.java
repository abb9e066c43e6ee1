package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.Column;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Finds every reason why the staged rows do not fit, where the server names only the first and no key.
 *
 * @param spoiled for each table, the columns in which values that do not fit were made NULL
 */
record ViolationFinder(
        Sql sql,
        TargetTables graph,
        CascadedDeletes fallout,
        ViolationCollector blockers,
        Map<TableName, Set<String>> spoiled) {
    void find(boolean sourceWins) {
        if (sourceWins && !fallout.found()) {
            fallout.find();
        }
        fallout.findCascades();
        for (StagingTable stage : graph.upserting()) {
            nulls(stage);
            checks(stage);
        }
        for (UniqueIndex index : UniqueIndex.all(sql, graph)) {
            StagingTable stage = index.stage();
            blockers.find(
                    Violation.Kind.UNIQUE,
                    stage.name(),
                    index.inputs(),
                    index.name(),
                    stage.key(),
                    "SELECT s.*" + index.contests() + " AND NOT " + stage.upserted("t") + " AND NOT "
                            + stage.deleted("t") + " AND NOT " + CascadedDeletes.displaced("t"));
            blockers.find(
                    Violation.Kind.DUPLICATE, stage.name(), index.inputs(), index.name(), stage.key(), index.twins());
        }
        graph.keys().forEach(this::references);
    }

    /** For an objection that none of the searches explains. */
    static Violation asTheServerSaid(Sql.Failed failed) {
        return new Violation(
                Violation.Kind.OTHER,
                tableOf(failed).orElse(new TableName("", "the target")),
                List.of(),
                Connections.said(failed.reason()),
                1,
                List.of());
    }

    static Optional<TableName> tableOf(Sql.Failed failed) {
        ServerErrorMessage server =
                failed.reason() instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        return server == null || server.getSchema() == null || server.getTable() == null
                ? Optional.empty()
                : Optional.of(new TableName(server.getSchema(), server.getTable()));
    }

    private void nulls(StagingTable stage) {
        for (Column column : stage.target().columns()) {
            boolean filledHere = !stage.imported().contains(column.name())
                    && (column.defaultValue() != null || column.identity() != null);
            if (!column.nullable()
                    && !filledHere
                    && !spoiled.getOrDefault(stage.name(), Set.of()).contains(column.name())) {
                blockers.find(
                        Violation.Kind.NULL,
                        stage.name(),
                        List.of(column.name()),
                        "",
                        stage.key(),
                        upserts(stage, "num_nulls(" + Sql.quote(column.name()) + ") = 1"));
            }
        }
    }

    private record Check(String name, List<String> columns, String broken) {}

    private void checks(StagingTable stage) {
        Relations.Relation table = graph.relations().get(stage.name());
        sql.list(
                        """
                SELECT conname, %s, concat_ws(' AND ', pg_get_partition_constraintdef(conrelid), 'NOT (' || pg_get_expr(conbin, conrelid) || ')')
                FROM pg_constraint c WHERE contype = 'c' AND conrelid = ANY (%s) AND (conislocal OR conrelid = %d)
                  AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'
                UNION ALL
                SELECT 'of its partitions, none of which takes them', '{}',
                       '(' || coalesce(string_agg(coalesce(pg_get_partition_constraintdef(relid), 'true'), ' OR ') FILTER (WHERE isleaf), 'false') || ') IS NOT TRUE'
                FROM pg_partition_tree(%3$d::oid) HAVING count(*) > 0""".formatted(
                                        TableCatalog.names("conrelid", "conkey"),
                                        Relations.oids(graph.relations().withPartitions(List.of(table))),
                                        table.oid()),
                        row -> new Check(row.getString(1), Relations.texts(row, 2), row.getString(3)))
                .forEach(check -> blockers.find(
                        Violation.Kind.CHECK,
                        stage.name(),
                        check.columns(),
                        check.name(),
                        stage.key(),
                        upserts(stage, check.broken())));
    }

    private void references(ForeignKey key) {
        graph.stage(key.child())
                .filter(StagingTable::hasUpserts)
                .ifPresent(stage -> blockers.find(
                        Violation.Kind.MISSING_PARENT,
                        stage.name(),
                        key.columns(),
                        key.parent().toString(),
                        stage.key(),
                        "SELECT * FROM (" + upserts(stage, key.within()) + ") s WHERE " + graph.lacksParent("s", key)));
        if (fallout.loses(key.parent()) && "ar".indexOf(key.onDelete()) >= 0) {
            stillReferenced(key, false);
        }
        if (fallout.blocksUpdates(key)) {
            stillReferenced(key, true);
        }
    }

    private void stillReferenced(ForeignKey key, boolean byUpdate) {
        String values = key.referenced().stream()
                .map(column -> "p." + Sql.quote(column))
                .collect(joining(", "));
        blockers.find(
                Violation.Kind.STILL_REFERENCED,
                key.parent(),
                List.of(),
                key.child().toString(),
                key.referenced(),
                "SELECT DISTINCT " + values + fallout.abandoned(key, byUpdate));
    }

    private static String upserts(StagingTable stage, String condition) {
        return "SELECT * FROM " + stage.future() + " future WHERE " + condition;
    }
}
