package dev.recordferry.database.h2.apply;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Violation;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.h2.catalog.ColumnDefaults;
import dev.recordferry.database.h2.catalog.ConstraintCatalog;
import dev.recordferry.database.h2.catalog.ConstraintCatalog.Rule;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Key;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Holds the planned state against the target's constraints, so that all that is in the way is known at once. */
final class ViolationFinder {
    private final Sql sql;
    private final TargetTables plans;
    private final List<Violation> blockers = new ArrayList<>();
    private final Map<TableName, StagingTable> stages;

    ViolationFinder(Sql sql, TargetTables plans) {
        this.sql = sql;
        this.plans = plans;
        this.stages = plans.stages().stream()
                .collect(toMap(stage -> stage.plan().table().name(), stage -> stage));
    }

    /** The unique constraints and indexes that can be judged before the rows are written. */
    static List<Constraint> uniques(TablePlan plan) {
        return plan.table().constraints().stream()
                .filter(constraint ->
                        constraint.unique() && constraint.columns().stream().allMatch(plan::foresees))
                .toList();
    }

    List<Violation> blockers() {
        for (TablePlan plan : plans.open()) {
            plan.table().columns().forEach(column -> checkColumn(plan, column));
            checkConditions(plan);
            checkUniques(plan);
            for (ForeignKey reference : plans.from(plan)) {
                planned(
                        plan,
                        reference.dangles(),
                        Kind.MISSING_PARENT,
                        reference.key().columns(),
                        reference.parent().table().name().toString());
            }
            for (ForeignKey reference : plans.into(plan)) {
                checkOrphans(reference, true);
                checkOrphans(reference, false);
            }
        }
        return blockers;
    }

    private void checkColumn(TablePlan plan, Column column) {
        StagingTable stage = stages.get(plan.table().name());
        List<String> columns = List.of(column.name());
        String value = "r." + Sql.quote(column.name());
        String type = column.type().sql();
        String fits = "TRUE";
        if (stage != null && stage.unfit().contains(column.name())) {
            planned(plan, stage.unfitIn(column.name()), Kind.VALUE, columns, type);
            fits = "NOT " + stage.unfitIn(column.name());
        }
        if (!plan.foresees(column.name())) {
            return;
        }
        // DEFAULT ON NULL would put another value in the NULL's place.
        if (column.generated() == null
                && (!column.nullable() || ColumnDefaults.of(column).onNull())) {
            planned(plan, SqlFragments.isNull(value) + " AND " + fits, Kind.NULL, columns, "NOT NULL");
        }
        if (plans.types().isDomain(column.type())) {
            // A cast fails where the domain's checks do.
            String cast =
                    "CASE WHEN %s THEN CAST(%s AS %s) IS DISTINCT FROM %s END".formatted(fits, value, type, value);
            planned(plan, cast, Kind.VALUE, columns, type);
        }
    }

    /** A check that reads other rows is left to H2, which sees them as they are written. */
    private void checkConditions(TablePlan plan) {
        for (Constraint check : plan.table().constraints()) {
            if (check.kind() == Constraint.Kind.CHECK
                    && !check.definition().contains("SELECT")
                    && check.columns().stream().allMatch(plan::foresees)) {
                String broken = "r." + TablePlan.UNFIT + " IS NULL AND NOT " + ConstraintCatalog.condition(check);
                planned(plan, broken, Kind.CHECK, check.columns(), check.name());
            }
        }
    }

    private void checkUniques(TablePlan plan) {
        String other =
                " AND q.%s <> r.%s AND r.%s IS NULL".formatted(TablePlan.NUMBER, TablePlan.NUMBER, TablePlan.UNFIT);
        List<Constraint> uniques = uniques(plan);
        for (Constraint unique : uniques) {
            String clash = ConstraintCatalog.clash(unique, "q", "r");
            planned(plan, plan.plans(clash + other), Kind.DUPLICATE, unique.columns(), unique.name());
            planned(plan, plan.leaves(clash), Kind.UNIQUE, unique.columns(), unique.name());
        }
        boolean enforced = uniques.stream().anyMatch(unique -> unique.columns().equals(plan.key()));
        if (!plan.key().isEmpty() && !enforced) {
            planned(plan, plan.plans(plan.sameKey("q", "r") + other), Kind.DUPLICATE, plan.key(), "the key");
        }
    }

    /** The children that no rule dealt with: there is none, or they are kept. */
    private void checkOrphans(ForeignKey reference, boolean onDelete) {
        TablePlan parent = reference.parent();
        TablePlan child = reference.child();
        if (reference.rule(onDelete) == Rule.RESTRICT) {
            String held = " FROM %s WHERE %s AND %s"
                    .formatted(parent.fated("p"), reference.losing(onDelete), child.leaves(reference.joins("q", "p")));
            ViolationCollector.ofTarget(
                            sql,
                            keyed(parent),
                            "p",
                            held,
                            Kind.STILL_REFERENCED,
                            reference.key().referencedColumns(),
                            child.table().name().toString())
                    .ifPresent(blockers::add);
        } else {
            ViolationCollector.ofTarget(
                            sql,
                            keyed(child),
                            "c",
                            reference.orphans(onDelete),
                            Kind.KEPT,
                            reference.key().columns(),
                            parent.table().name().toString())
                    .ifPresent(blockers::add);
        }
    }

    private static Table keyed(TablePlan plan) {
        return plan.key().isEmpty() ? plan.table() : plan.table().withKey(plan.key());
    }

    /** Reports the planned rows {@code r} that meet a condition, or for which it cannot be computed. */
    private void planned(TablePlan plan, String condition, Kind kind, List<String> columns, String subject) {
        Found found = new Found();
        search(plan, condition, 1, plan.lastNumber(), found);
        if (found.rows > 0) {
            StagingTable stage = stages.get(plan.table().name());
            List<Key> keys = stage == null
                    ? List.of()
                    : found.keys.stream()
                            .limit(Violation.KEYS)
                            .map(line -> Key.of(stage.destination().source().key(), line))
                            .toList();
            blockers.add(new Violation(kind, plan.table().name(), columns, subject, found.rows, keys));
        }
    }

    private static final class Found {
        private long rows;
        private final List<byte[]> keys = new ArrayList<>();
    }

    /** Halves a range in which the condition fails, down to the rows for which it does. */
    private void search(TablePlan plan, String condition, long first, long last, Found found) {
        String range = " FROM %s r WHERE r.%s BETWEEN %s AND %s".formatted(plan.rows(), TablePlan.NUMBER, first, last);
        try {
            collect(range + " AND " + condition, found);
        } catch (Sql.Failed e) {
            if (!Connections.aboutRows(e.reason())) {
                throw e;
            }
            if (first >= last) {
                collect(range, found);
            } else {
                long middle = first + (last - first) / 2;
                search(plan, condition, first, middle, found);
                search(plan, condition, middle + 1, last, found);
            }
        }
    }

    private void collect(String from, Found found) {
        long rows = sql.number("SELECT COUNT(*)" + from);
        found.rows += rows;
        if (rows > 0 && found.keys.size() < Violation.KEYS) {
            String key = "r." + TablePlan.KEY;
            found.keys.addAll(sql.list(
                    "SELECT " + key + from + " AND " + key + " IS NOT NULL" + ViolationCollector.FIRST,
                    row -> row.getBytes(1)));
        }
    }
}
