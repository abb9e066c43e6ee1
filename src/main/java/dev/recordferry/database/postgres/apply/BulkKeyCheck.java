package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.ForeignKeyTriggers;
import dev.recordferry.database.postgres.catalog.ForeignKeyTriggers.Event;
import dev.recordferry.database.postgres.catalog.ForeignKeys;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks the foreign keys of one table's inserts, or of its deletes, with a query for each key. The server's own
 * triggers run a query for each row, which takes several times as long. Updates are always left to those triggers,
 * since only they know whether a key's value has changed.
 *
 * @param writtenRows a temporary table that is to be filled with the {@link #columns} of the inserted or deleted rows
 */
record BulkKeyCheck(TableName table, Event event, List<ForeignKeyConstraint> keys, String writtenRows) {
    /** A check pays for its statements long before a bulk load does: at this fraction of {@link RowWriter#bulkRows}. */
    private static final int FRACTION_OF_BULK_ROWS = 10;

    /** The SQLSTATE {@code integrity_constraint_violation}. The server's own checks report more specific ones. */
    private static final String NOT_PASSED = "23000";

    /** The checks that are possible, and worth their statements. */
    static List<BulkKeyCheck> plan(TargetTables tables) {
        List<StagingTable> large = tables.stages().stream()
                .filter(stage -> stage.records() >= RowWriter.bulkRows() / FRACTION_OF_BULK_ROWS)
                .toList();
        if (large.isEmpty() || !ForeignKeyTriggers.maySetReplicationRole(tables.sql())) {
            return List.of();
        }
        ForeignKeyTriggers triggers = new ForeignKeyTriggers(tables.sql(), tables.relations());
        List<BulkKeyCheck> checks = new ArrayList<>();
        for (StagingTable stage : large) {
            Relations.Relation table = tables.relations().get(stage.name());
            for (Event event : Event.values()) {
                List<ForeignKeyConstraint> keys =
                        isCandidate(stage, event) ? triggers.replaceableByQueries(table, event) : List.of();
                if (!keys.isEmpty()) {
                    checks.add(
                            new BulkKeyCheck(stage.name(), event, keys, "pg_temp.recordferry_check_" + checks.size()));
                }
            }
        }
        return checks;
    }

    /** The default of a column that is not imported could write to another table, whose triggers would be skipped too. */
    private static boolean isCandidate(StagingTable stage, Event event) {
        return event == Event.DELETE ? stage.deletesRows() : stage.hasUpserts() && stage.importsAllColumns();
    }

    /** Those of the table that its keys use, quoted. */
    String columns() {
        return Sql.quote(
                keys.stream().flatMap(key -> columnsOf(key).stream()).distinct().toList());
    }

    private List<String> columnsOf(ForeignKeyConstraint constraint) {
        return event == Event.INSERT
                ? constraint.key().columns()
                : constraint.key().referenced();
    }

    /** Before the rows are written. */
    void prepare(Sql sql) {
        sql.about(table)
                .run("CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
                        .formatted(writtenRows, columns(), Sql.quote(table)));
    }

    /**
     * After the rows are written. The write may have waited for a migration that added a key or a trigger. Its locks keep
     * out any further one, so the plan is made again, and must be the same.
     *
     * @throws Sql.Failed that {@link #didNotPass} recognises
     */
    static void runAll(List<BulkKeyCheck> checks, TargetTables tables) {
        if (!checks.isEmpty()
                && !(plan(tables).equals(checks) && checks.stream().allMatch(check -> check.passes(tables.sql())))) {
            String message = "The rows did not pass the bulk check of their foreign keys";
            throw new Sql.Failed(Problem.of(message), new SQLException(message, NOT_PASSED));
        }
        checks.forEach(check -> tables.sql().run("DROP TABLE " + check.writtenRows));
    }

    static boolean didNotPass(Sql.Failed failed) {
        return failed.state().equals(NOT_PASSED);
    }

    private boolean passes(Sql sql) {
        return keys.stream()
                .map(key -> event == Event.INSERT ? insertedWithoutParent(key) : childrenOfDeleted(key))
                .allMatch(orphans -> sql.about(table).number("SELECT count(*) FROM " + orphans) == 0);
    }

    /** Like the server's triggers, it locks the parents, so that no other session deletes them. */
    private String insertedWithoutParent(ForeignKeyConstraint constraint) {
        return "%s c WHERE %s AND NOT EXISTS (SELECT FROM %s p WHERE %s FOR KEY SHARE)"
                .formatted(
                        distinctValues(constraint),
                        ForeignKeys.noneNull("c", columnsOf(constraint)),
                        constraint.to().ownRows(),
                        constraint.joins("c", "p"));
    }

    /**
     * A session that adds such a child has either committed before the delete, or waits for it and fails. {@code OFFSET 0}
     * has the server leave out the values that were inserted again before it looks for children.
     */
    private String childrenOfDeleted(ForeignKeyConstraint constraint) {
        List<String> referenced = columnsOf(constraint);
        return "(SELECT * FROM %s d WHERE NOT EXISTS (SELECT FROM %s p WHERE %s) OFFSET 0) gone JOIN %s c ON %s"
                .formatted(
                        distinctValues(constraint),
                        constraint.to().ownRows(),
                        ForeignKeys.equal("d", referenced, "p", referenced),
                        constraint.on().ownRows(),
                        constraint.joins("c", "gone"));
    }

    /** In order, so that the lookups visit each page of an index once. */
    private String distinctValues(ForeignKeyConstraint constraint) {
        return "(SELECT DISTINCT %s FROM %s ORDER BY %1$s)".formatted(Sql.quote(columnsOf(constraint)), writtenRows);
    }
}
