package dev.recordferry.database.h2.apply;

import dev.recordferry.database.h2.catalog.ConstraintCatalog.Rule;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.model.Constraint;
import java.util.List;

/** A foreign key between two plans. In its SQL {@code c} is a child, {@code p} a parent and {@code f} that one's fate. */
record ForeignKey(TablePlan child, Constraint key, TablePlan parent) {
    Rule rule(boolean onDelete) {
        return Rule.of(key, onDelete);
    }

    String joins(String childAlias, String parentAlias) {
        return SqlFragments.equal(childAlias, key.columns(), parentAlias, key.referencedColumns());
    }

    /** FROM and WHERE for the children, as they are now, of the parents with these fates. */
    String children(String fates) {
        return " FROM %s LEFT JOIN %s c ON %s WHERE %s AND %s"
                .formatted(
                        parent.fated("p"),
                        child.name(),
                        joins("c", "p"),
                        fates,
                        SqlFragments.notNull("c", key.columns()));
    }

    /** FROM and WHERE for the children that the plans leave as they are, while their parent's value goes. */
    String orphans(boolean onDelete) {
        return children(losing(onDelete)) + " AND " + child.untouched("c");
    }

    /** The condition that a parent is deleted, or else updated, and that no planned row takes over its value. */
    String losing(boolean onDelete) {
        List<String> columns = key.referencedColumns();
        return "%s AND NOT %s"
                .formatted(
                        onDelete ? RowAction.GONE : RowAction.UPDATE.is(),
                        parent.plans(SqlFragments.equal("q", columns, "p", columns)));
    }

    /** The condition that the planned row {@code r} refers to a parent that will not be there. */
    String dangles() {
        return "%s AND NOT %s AND NOT %s"
                .formatted(
                        SqlFragments.notNull("r", key.columns()),
                        parent.leaves(joins("r", "q")),
                        parent.plans(joins("r", "q")));
    }
}
