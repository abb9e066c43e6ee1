package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.Violation;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Finds all constraint violations of the staged rows, with their keys. The server reports only the first, and no key.
 *
 * @param nulledColumns for each table, the columns in which invalid values were set to NULL
 */
record ViolationFinder(
        TargetTables tables,
        CascadedDeletes cascades,
        PostgresViolations violations,
        Map<TableName, Set<String>> nulledColumns) {
    void find(boolean sourceWins) {
        if (sourceWins) {
            cascades.findWithDisplaced();
        }
        cascades.findCascades();
        for (StagingTable stage : tables.withUpserts()) {
            nulls(stage);
            checks(stage);
        }
        for (UniqueIndex index : UniqueIndex.all(tables)) {
            StagingTable stage = index.stage();
            String conflicts = index.conflicts() + " AND NOT " + stage.upserted("t") + " AND NOT " + stage.deleted("t")
                    + " AND NOT " + CascadedDeletes.displaced("t");
            Reason conflict = new Reason(Kind.UNIQUE, stage.name(), index.inputs(), index.name());
            if (violations.tryFind(conflict, stage.key(), "SELECT s.*" + conflicts)) {
                findBlockers(conflict, stage.name(), "SELECT t.tableoid, t.ctid" + conflicts);
            }
            collect(stage, Kind.DUPLICATE, index.inputs(), index.name(), index.duplicates());
        }
        tables.foreignKeys().forEach(this::references);
    }

    /** For a failure that none of the queries explains. */
    static Violation fromServerMessage(Sql.Failed failed) {
        TableName table = tableOf(failed).orElse(new TableName("", "the target"));
        return new Violation(Kind.OTHER, table, List.of(), Connections.serverMessage(failed.reason()), 1, List.of());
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
            boolean hasDefault = !stage.imported().contains(column.name())
                    && (column.defaultValue() != null || column.identity() != null);
            if (!column.nullable()
                    && !hasDefault
                    && !nulledColumns.getOrDefault(stage.name(), Set.of()).contains(column.name())) {
                String nulls = upserts(stage, "num_nulls(" + Sql.quote(column.name()) + ") = 1");
                collect(stage, Kind.NULL, List.of(column.name()), "", nulls);
            }
        }
    }

    private void checks(StagingTable stage) {
        long oid = tables.relations().get(stage.name()).oid();
        String withPartitions = Relations.oids(tables.withPartitions(List.of(stage.name())));
        String query = """
                SELECT conname, %s, concat_ws(' AND ', pg_get_partition_constraintdef(conrelid), 'NOT (' || pg_get_expr(conbin, conrelid) || ')')
                FROM pg_constraint c WHERE contype = 'c' AND conrelid = ANY (%s) AND (conislocal OR conrelid = %s)
                  AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'
                UNION ALL
                SELECT 'of its partitions, none of which takes them', '{}',
                       '(' || coalesce(string_agg(coalesce(pg_get_partition_constraintdef(relid), 'true'), ' OR ') FILTER (WHERE isleaf), 'false') || ') IS NOT TRUE'
                FROM pg_partition_tree(%3$s::oid) HAVING count(*) > 0""".formatted(TableCatalog.columnNames("conrelid", "conkey"), withPartitions, oid);
        record Check(String name, List<String> columns, String violated) {}
        tables.sql()
                .list(query, row -> new Check(row.getString(1), Relations.texts(row, 2), row.getString(3)))
                .forEach(check ->
                        collect(stage, Kind.CHECK, check.columns(), check.name(), upserts(stage, check.violated())));
    }

    private void references(ForeignKeyConstraint constraint) {
        ForeignKey key = constraint.key();
        tables.stage(key.child()).filter(StagingTable::hasUpserts).ifPresent(stage -> {
            String orphans = "SELECT * FROM (" + upserts(stage, constraint.partitionCondition()) + ") s WHERE "
                    + tables.lacksParent("s", key, constraint.to(), "true");
            violations.tryFind(Reason.missingParent(key), stage.key(), orphans);
        });
        if (cascades.removesFrom(key.parent()) && key.onDelete().restricts()) {
            stillReferenced(key, cascades.orphans(constraint, false));
        }
        if (cascades.restrictsUpdates(key)) {
            stillReferenced(key, cascades.orphans(constraint, true));
        }
    }

    private void stillReferenced(ForeignKey key, String orphans) {
        String values = Sql.join(key.referenced(), column -> "p." + Sql.quote(column));
        if (violations.tryFind(Reason.stillReferenced(key), key.referenced(), "SELECT DISTINCT " + values + orphans)) {
            findBlockers(Reason.stillReferenced(key), key.child(), "SELECT c.tableoid, c.ctid" + orphans);
        }
    }

    private void findBlockers(Reason reason, TableName table, String places) {
        String keep =
                tables.stage(table).map(stage -> stage.destination().keep()).orElse("false");
        tables.relations()
                .find(table)
                .ifPresent(relation -> violations.tryFindBlockers(reason, relation, places, keep));
    }

    private void collect(StagingTable stage, Kind kind, List<String> columns, String subject, String query) {
        violations.tryFind(new Reason(kind, stage.name(), columns, subject), stage.key(), query);
    }

    private static String upserts(StagingTable stage, String condition) {
        return "SELECT * FROM " + stage.mergedUpserts() + " future WHERE " + condition;
    }
}
