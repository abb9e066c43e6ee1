package dev.recordferry.database.h2.apply;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.h2.internal.ValueCodec;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.runtime.Report;
import java.util.HashSet;
import java.util.Set;

/** Tells which foreign keys have orphans that the source holds too, and reports each once. To be asked before the writes. */
final class OrphanedKeys {
    private final SourceOrphans orphans;
    private final Report report;
    private final Set<SourceOrphans.Key> reported = new HashSet<>();

    OrphanedKeys(SourceOrphans orphans, Report report) {
        this.orphans = orphans;
        this.report = report;
    }

    /** Whether planned rows have no parent, here as at the source. */
    boolean acceptsPlannedRows(PlannedForeignKey foreignKey) {
        ForeignKey key = foreignKey.key();
        return orphans.possible(key)
                && foreignKey.anyRows(" FROM " + foreignKey.child().rows() + " r WHERE " + foreignKey.lacksParent())
                && accept(foreignKey);
    }

    /** Whether the source has deleted parents and kept their children. */
    boolean keepsChildren(PlannedForeignKey foreignKey) {
        ForeignKey key = foreignKey.key();
        return orphans.possible(key)
                && foreignKey.anyRows(foreignKey.orphans(true))
                && orphans.keepsChildren(key, children(foreignKey))
                && accept(foreignKey);
    }

    /** After the writes: whether the orphans that a key has, from this run or an earlier one, are the source's. */
    boolean explains(PlannedForeignKey foreignKey) {
        return orphans.lacksParents(foreignKey.key(), () -> rows(foreignKey.parent()));
    }

    private static SourceOrphans.Children children(PlannedForeignKey foreignKey) {
        return (columns, each) -> foreignKey
                .child()
                .sql()
                .forEach(
                        "SELECT " + Sql.join(columns, column -> "c." + Sql.quote(column.name()))
                                + foreignKey.orphans(true),
                        row -> each.accept(ValueCodec.line(row)));
    }

    private boolean accept(PlannedForeignKey foreignKey) {
        ForeignKey key = foreignKey.key();
        boolean accepted = orphans.lacksParents(key, () -> rowsAfter(foreignKey.parent()));
        if (accepted && reported.add(SourceOrphans.Key.of(key))) {
            report.line(SourceOrphans.describe(key) + ".");
        }
        return accepted;
    }

    private static long rowsAfter(TablePlan plan) {
        return rows(plan) + (plan.isOpen() ? plan.counts().inserted() - plan.count(RowAction.DELETED) : 0);
    }

    private static long rows(TablePlan plan) {
        return plan.sql().number("SELECT COUNT(*) FROM " + plan.name());
    }
}
