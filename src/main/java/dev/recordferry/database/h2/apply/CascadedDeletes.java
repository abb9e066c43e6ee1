package dev.recordferry.database.h2.apply;

import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey.Action;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.h2.catalog.ColumnDefaults;
import dev.recordferry.database.h2.catalog.ConstraintCatalog;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Adds to the plans what follows from the staged rows: by the target's ON DELETE and ON UPDATE actions, by {@code
 * sourceWins} and by {@code missingParent}. H2 would perform its actions midway, on children whose parent is about to
 * be reinserted, and on kept rows. So they are computed here, against the final state, and H2 finds nothing left to do.
 */
record CascadedDeletes(Sql sql, TargetTables plans, boolean sourceWins) {

    void settle() {
        if (sourceWins) {
            plans.open().forEach(this::displaceHolders);
        }
        plans.stages().forEach(this::stageRowsThatLoseTheirParent);
        int wave = 0;
        while (removeOrphans(wave) > 0) {
            wave++;
        }
        while (changeOrphans() > 0) {
            // A changed child may itself be referred to by the changed columns.
        }
        plans.stages().forEach(this::reparent);
    }

    private void displaceHolders(TablePlan plan) {
        for (Constraint unique : ViolationFinder.uniques(plan)) {
            String sameValue = ConstraintCatalog.clash(unique, "t", "r");
String holders = " FROM %s r JOIN %s t ON %s WHERE %s AND NOT %s".formatted(plan.rows(), plan.name(), sameValue,
                            plan.untouched("t"),
                            plan.kept("t"));
            plan.doom("t", holders, RowAction.DISPLACE, 0);
        }
    }

    /** A parent that stopped matching the exporter's {@code where} is deleted, while its children are not sent again. */
    private void stageRowsThatLoseTheirParent(StagingTable stage) {
        TablePlan plan = stage.plan();
        for (PlannedForeignKey reference : plans.from(plan)) {
            List<String> columns = reference.key().columns();
            if (!plan.key().isEmpty()
                    && reference.parent().isOpen()
                    && plan.sent().containsAll(columns)
                    && columns.stream().anyMatch(stage.destination().missingParents()::containsKey)) {
                plan.restage(unkeptOrphans(reference, true) + " AND " + RowAction.DELETE.is());
            }
        }
    }

    /** Plans the deletion of the children of one cascade level's rows, as the next level. */
    private long removeOrphans(int wave) {
        long removed = 0;
        for (PlannedForeignKey reference : references()) {
            for (boolean onDelete : List.of(true, false)) {
                Action rule = reference.rule(onDelete);
                boolean cascades = onDelete && rule == Action.CASCADE;
                String orphans = unkeptOrphans(reference, onDelete) + " AND f.wave = " + wave;
                if ((cascades || (sourceWins && rule.restricts())) && sql.exists("SELECT 1" + orphans)) {
                    RowAction fate = cascades ? RowAction.CASCADE : RowAction.DISPLACE;
removed += reference.child().doom("c", orphans, fate, wave + 1);
                }
            }
        }
        return removed;
    }

    private long changeOrphans() {
        long changed = 0;
        for (PlannedForeignKey reference : references()) {
            for (boolean onDelete : List.of(true, false)) {
                Action rule = reference.rule(onDelete);
                if (rule.restricts() || (onDelete && rule == Action.CASCADE)) {
                    continue;
                }
                String orphans = unkeptOrphans(reference, onDelete);
                if (sql.exists("SELECT 1" + orphans)) {
                    reference.child().adopt(orphans);
                }
                if (reference.child().isOpen()) {
                    changed += repoint(reference, onDelete);
                }
            }
        }
        return changed;
    }

    /**
     * Applies SET NULL, SET DEFAULT or ON UPDATE CASCADE to the planned children whose referenced value is removed.
     */
    private long repoint(PlannedForeignKey reference, boolean onDelete) {
        TablePlan child = reference.child();
        TablePlan parent = reference.parent();
        String parentOf = "%s p LEFT JOIN %s f ON f.rid = p._ROWID_".formatted(parent.name(), parent.fates());
        StringJoiner sets = new StringJoiner(", ");
        StringJoiner differs = new StringJoiner(" OR ");
        List<String> columns = reference.key().columns();
        for (int i = 0; i < columns.size(); i++) {
            Column column = child.table().column(columns.get(i)).orElseThrow();
String referenced = Sql.quote(reference.key().referenced().get(i));
String value = switch (reference.rule(onDelete)) {
                case CASCADE ->
                    "(SELECT q.%s FROM %s LEFT JOIN %s q ON q.%s = f.n WHERE %s)"
                            .formatted(
                                    referenced, parentOf,
                                    parent.rows(),
                                    TablePlan.NUMBER,
                                    reference.joins("r", "p"));
                case SET_DEFAULT ->
                    "("
                            + requireNonNullElse(
                                    ColumnDefaults.of(column)
                                            .onInsert(),
                                    "NULL")
                            + ")";
                case SET_NULL, RESTRICT, NO_ACTION -> "NULL";
            };
            sets.add(Sql.quote(columns.get(i)) + " = " + value);
            differs.add("r." + Sql.quote(columns.get(i)) + " IS DISTINCT FROM " + value);
        }
        long changed = sql.run(
                "UPDATE %s r SET %s WHERE NOT %s AND EXISTS (SELECT 1 FROM %s WHERE %s AND f.rid IS NOT NULL AND %s) AND (%s)"
                        .formatted(
                                child.rows(),
                                sets,
                                child.isStaged(),
                                parentOf,
                                reference.joins("r", "p"),
                                reference.losing(onDelete),
                                differs));
        if (changed > 0) {
            columns.forEach(child::alsoWrite);
        }
        return changed;
    }

    private void reparent(StagingTable stage) {
        TablePlan plan = stage.plan();
        Map<String, Optional<String>> standIns = stage.destination().missingParents();
        if (standIns.isEmpty() || !plan.isOpen()) {
            return;
        }
        for (PlannedForeignKey reference : plans.from(plan)) {
            List<String> columns = reference.key().columns().stream()
                    .filter(standIns::containsKey)
                    .toList();
            if (!columns.isEmpty()) {
                String sets = columns.stream()
                        .map(name -> Sql.quote(name) + " = "
                                + requireNonNull(standIns.get(name))
                                        .map(Sql::literal)
                                        .orElse("NULL"))
                        .collect(joining(", "));
                for (String chunk : plan.chunks()) {
String update = "UPDATE %s r SET %s WHERE r.%s %s AND %s AND %s".formatted(plan.rows(), sets, TablePlan.NUMBER, chunk, plan.isStaged(), reference.dangles());
plan.note(0, sql.run(update));
                }
            }
        }
    }

    private static String unkeptOrphans(PlannedForeignKey reference, boolean onDelete) {
        return reference.orphans(onDelete) + " AND NOT " + reference.child().kept("c");
    }

    private List<PlannedForeignKey> references() {
        return plans.open().stream()
                .flatMap(parent -> plans.into(parent).stream())
                .toList();
    }
}
