package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.ForeignKeys;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.ddl.SuspendedForeignKeys;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.ForeignKey.Action;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drops the foreign keys whose actions would fire for rows that are only reinserted or swapped, and adds them back
 * afterwards. This always works, but readers of their tables wait until the commit.
 */
final class ForeignKeySuspension {

    private final TargetTables tables;
    private final SourceOrphans orphans;
    private final Report report;
    private final SuspendedForeignKeys suspended;
    private final List<ForeignKeyConstraint> dropped = new ArrayList<>();
    private final List<ForeignKeyConstraint> withOrphans = new ArrayList<>();

    ForeignKeySuspension(TargetTables tables, SourceOrphans orphans, Report report) {
        this.orphans = orphans;
        this.tables = tables;
        this.report = report;
        this.suspended = new SuspendedForeignKeys(tables.sql());
    }

    /** Whether deleting a row of this table and inserting it again would fire a foreign key's action. */
    boolean isNeededFor(TableName table) {
        return !keysWithActions(table).isEmpty();
    }

    /** Whether the key is in place and has no action, so that all it can do is make a statement fail at its end. */
    boolean onlyChecks(ForeignKeyConstraint constraint) {
        return !hasAction(constraint.key()) && !dropped.contains(constraint);
    }

    /** Drops a key that the source's own orphans violate. Its actions are not performed. */
    void dropForOrphans(ForeignKeyConstraint constraint) {
        suspended.drop(constraint);
        withOrphans.add(constraint);
        tables.foreignKeys().remove(constraint);
    }

    /** Drops a key before it is known which rows the run deletes. {@link #drop} must follow. */
    void dropAhead(ForeignKeyConstraint constraint) {
        suspended.drop(constraint);
    }

    void dropKeysTo(TableName table) {
        keysWithActions(table).forEach(this::drop);
    }

    /**
     * Where a referenced value moves from one row to another, an ON UPDATE or ON DELETE action would change children
     * that, at the source, still refer to that value.
     */
    void dropWhereValuesMove() {
        for (StagingTable stage : tables.withUpserts()) {
            keysWithActions(stage.name()).stream()
                    .filter(constraint -> valuesMove(stage, constraint.key().referenced()))
                    .forEach(this::drop);
        }
    }

    private boolean valuesMove(StagingTable stage, List<String> columns) {
        return !Set.copyOf(columns).equals(Set.copyOf(stage.key()))
                && stage.exists("SELECT FROM " + stage.table() + " t JOIN " + stage.mergedUpserts() + " s ON "
                        + ForeignKeys.equal("t", columns, "s", columns) + " WHERE ("
                        + stage.sameKey("s", "t") + ") IS NOT TRUE AND NOT (" + stage.untouched("t") + ")");
    }

    /** Performs and counts the dropped keys' ON DELETE actions for the rows really deleted, and adds the keys back. */
    void end(WriteCounts totals, PostgresViolations violations) {
        if (dropped.isEmpty() && withOrphans.isEmpty()) {
            return;
        }
        for (boolean more = true; more; ) {
            more = false;
            for (int i = 0; i < dropped.size(); i++) {
                ForeignKey key = dropped.get(i).key();
                long rows = applyOnDelete(dropped.get(i), deletedValues(i));
                totals.cascaded(key.child(), rows);
                more |= rows > 0 && key.child().equals(key.parent());
            }
        }
        IntStream.range(0, dropped.size()).forEach(i -> tables.sql().run("DROP TABLE " + deletedValues(i)));
        tables.sql().run("SET CONSTRAINTS ALL IMMEDIATE");
        List<ForeignKeyConstraint> all =
                Stream.concat(dropped.stream(), withOrphans.stream()).toList();
        List<String> names =
                all.stream().map(ForeignKeyConstraint::name).distinct().toList();
        List<TableName> locked = all.stream()
                .map(ForeignKeyConstraint::key)
                .flatMap(key -> Stream.of(key.parent(), key.child()))
                .distinct()
                .toList();
        report.line("As a last resort, " + Wording.list(names) + " had to be dropped and added back, so readers of "
                + Wording.list(locked) + " wait until the commit.");
        withOrphans.stream()
                .filter(constraint -> constraint.definition().endsWith(" NOT VALID"))
                .map(constraint ->
                        SourceOrphans.describe(constraint.key()) + ", and " + constraint.name() + " stays NOT VALID.")
                .distinct()
                .forEach(report::line);
        suspended.restore(violations, orphans, report);
    }

    private long applyOnDelete(ForeignKeyConstraint constraint, String deletedValues) {
        ForeignKey key = constraint.key();
        String parents = constraint.to().ownRows();
        String orphaned = " WHERE EXISTS (SELECT FROM %1$s p WHERE %2$s) AND NOT EXISTS (SELECT FROM %3$s p WHERE %2$s)"
                .formatted(deletedValues, constraint.joins("c", "p"), parents);
        Sql child = tables.sql().about(key.child());
        if (key.onDelete() == Action.CASCADE) {
            String delete = "DELETE FROM " + constraint.on().ownRows() + " c" + orphaned;
            // In a table that refers to itself, each deleted row can cascade further.
            String deleteAndRecord = "WITH deleted AS (%s RETURNING %s) INSERT INTO %s SELECT * FROM deleted"
                    .formatted(delete, Sql.quote(key.referenced()), deletedValues);
            return child.run(key.child().equals(key.parent()) ? deleteAndRecord : delete);
        }
        if (key.onDelete() == Action.SET_NULL && !constraint.definition().contains("SET NULL (")) {
            String nulls = Sql.join(key.columns(), column -> Sql.quote(column) + " = NULL");
            return child.run("UPDATE " + constraint.on().ownRows() + " c SET " + nulls + orphaned);
        }
        return 0;
    }

    /** The keys to this table that do more than a check at the end of the statement. Even RESTRICT checks at once. */
    private List<ForeignKeyConstraint> keysWithActions(TableName table) {
        return tables.foreignKeys().stream()
                .filter(constraint -> constraint.key().parent().equals(table) && !dropped.contains(constraint))
                .filter(constraint -> hasAction(constraint.key()))
                .toList();
    }

    private static boolean hasAction(ForeignKey key) {
        return key.onDelete() != Action.NO_ACTION || key.onUpdate() != Action.NO_ACTION;
    }

    void drop(ForeignKeyConstraint constraint) {
        if (dropped.contains(constraint)) {
            return;
        }
        StagingTable parent = tables.stage(constraint.key().parent()).orElseThrow();
        parent.run("CREATE TEMPORARY TABLE " + deletedValues(dropped.size()) + " ON COMMIT DROP AS SELECT "
                + Sql.quote(constraint.key().referenced()) + " FROM "
                + constraint.to().ownRows() + " t WHERE " + parent.deleted("t"));
        suspended.drop(constraint);
        dropped.add(constraint);
    }

    /** The temporary table with the referenced values of the parent rows that the run deletes. */
    private static String deletedValues(int key) {
        return "pg_temp.recordferry_gone_" + key;
    }
}
