package dev.recordferry.database.mysql;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.TableName;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A foreign key of the target. A table with a schema lies in another database of the server. */
record Link(
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> referenced,
        Link.Rule onDelete,
        Link.Rule onUpdate) {
    static final String PARENT = "recordferry_parent";

    /** What becomes of a row whose parent goes. InnoDB takes NO ACTION and SET DEFAULT for RESTRICT. */
    enum Rule {
        RESTRICT,
        CASCADE,
        SET_NULL;

        /** From its words in SQL. */
        static Rule of(String words) {
            return words.startsWith("CASCADE") ? CASCADE : words.startsWith("SET NULL") ? SET_NULL : RESTRICT;
        }

        /** @param event {@code DELETE} or {@code UPDATE} */
        static Rule of(Constraint key, String event) {
            String rules = StringUtils.substringAfterLast(key.definition(), ")");
            return of(StringUtils.substringAfter(rules, "ON " + event + " "));
        }
    }

    static Link of(TableName child, Constraint key) {
        return new Link(
                child,
                key.columns(),
                requireNonNull(key.references()),
                key.referencedColumns(),
                Rule.of(key, "DELETE"),
                Rule.of(key, "UPDATE"));
    }

    /** The referenced columns, in a table that goes by {@link #PARENT}. */
    List<String> parentFields() {
        return referenced.stream().map(name -> PARENT + "." + Sql.quote(name)).toList();
    }

    /** What follows a FROM clause to leave the rows whose fields name no row of the parent table. */
    String orphans(String parentTable, List<String> fields) {
        return " LEFT JOIN " + parentTable + " " + PARENT + " ON " + Conditions.equal(parentFields(), fields)
                + " WHERE " + Conditions.unmatched(parentFields()) + " AND " + Conditions.noneNull(fields);
    }

    Blockers.Reason missingParent() {
        return new Blockers.Reason(Blocker.Kind.MISSING_PARENT, child, columns, parent.toString());
    }
}
