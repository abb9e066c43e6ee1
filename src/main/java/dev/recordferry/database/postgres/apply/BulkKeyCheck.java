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
import org.postgresql.util.PSQLState;

/**
 * Checks the foreign keys of one table's inserts, or of its deletes, with a query for each key. The server's own
 * triggers run a query for each row, which takes several times as long. Updates are always left to those triggers,
 * since only they know whether a key's value has changed.
 *
 * @param values a temporary table that is to be filled with the {@link #columns} of the inserted or deleted rows
 */
record BulkKeyCheck(TableName table, Event event, List<ForeignKeyConstraint> keys, String values) {
    /** The checks that are possible, and worth their statements. */
    static List<BulkKeyCheck> plan(TargetTables tables) {
        List<StagingTable> large = tables.stages().stream()
                .filter(stage -> stage.records() >= RowWriter.bulkRows() / 10)
                .toList();
        ForeignKeyTriggers triggers = new ForeignKeyTriggers(tables.sql(), tables.relations(), tables.foreignKeys());
        if (large.isEmpty() || !triggers.maySkip()) {
            return List.of();
        }
        List<BulkKeyCheck> checks = new ArrayList<>();
        for (StagingTable stage : large) {
            Relations.Relation table = tables.relations().get(stage.name());
            for (Event event : Event.values()) {
                List<ForeignKeyConstraint> keys =
                        maySkipTriggers(stage, event) ? triggers.replaceableByQueries(table, event) : List.of();
                if (!keys.isEmpty()) {
                    checks.add(
                            new BulkKeyCheck(stage.name(), event, keys, "pg_temp.recordferry_check_" + checks.size()));
                }
            }
        }
        return checks;
    }

    /** A column's default could write to another table, whose triggers would be skipped too. */
    private static boolean maySkipTriggers(StagingTable stage, Event event) {
        return event == Event.DELETE ? stage.deletesRows() : stage.hasUpserts() && !stage.leavesColumnsToDefaults();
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

    void begin(Sql sql) {
        sql.about(table)
                .run("CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
                        .formatted(values, columns(), Sql.quote(table)));
    }

    /** After the rows are written. Fails with the same SQLSTATE as the server's triggers would. */
    void end(Sql sql) {
        Sql onTable = sql.about(table);
        for (ForeignKeyConstraint constraint : keys) {
            if (onTable.number("SELECT count(*) FROM " + orphans(constraint)) > 0) {
                String message = "Rows of " + constraint.key().child() + " violate " + constraint.name();
                throw new Sql.Failed(
                        Problem.of(message), new SQLException(message, PSQLState.FOREIGN_KEY_VIOLATION.getState()));
            }
        }
        onTable.run("DROP TABLE " + values);
    }

    /**
     * Like the server's triggers, it locks the parents of new rows, so that no other session deletes them. A session
     * that adds a child to a deleted row has either committed before the delete, or waits for it and fails.
     */
    private String orphans(ForeignKeyConstraint constraint) {
        String distinct =
                "(SELECT DISTINCT %s FROM %s ORDER BY %1$s)".formatted(Sql.quote(columnsOf(constraint)), values);
        String noParent = "NOT EXISTS (SELECT FROM %s p WHERE %s FOR KEY SHARE)"
                .formatted(constraint.to().ownRows(), constraint.joins("c", "p"));
        return event == Event.INSERT
                ? "%s c WHERE %s AND %s".formatted(distinct, ForeignKeys.noneNull("c", columnsOf(constraint)), noParent)
                : "(SELECT c.* FROM %s deleted JOIN %s c ON %s OFFSET 0) c WHERE %s"
                        .formatted(distinct, constraint.on().ownRows(), constraint.joins("c", "deleted"), noParent);
    }
}
