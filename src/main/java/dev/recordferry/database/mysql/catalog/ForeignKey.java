package dev.recordferry.database.mysql.catalog;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.TableName;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A foreign key of the target. A table with a schema lies in another database of the server. */
public record ForeignKey(
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> referenced,
        ForeignKey.Rule onDelete,
        ForeignKey.Rule onUpdate) {
    public static final String PARENT = "recordferry_parent";

    /** What becomes of a row whose parent goes. InnoDB takes NO ACTION and SET DEFAULT for RESTRICT. */
    public enum Rule {
        RESTRICT,
        CASCADE,
        SET_NULL;

        /** From its words in SQL. */
        public static Rule of(String words) {
            return words.startsWith("CASCADE") ? CASCADE : words.startsWith("SET NULL") ? SET_NULL : RESTRICT;
        }

        /** @param event {@code DELETE} or {@code UPDATE} */
        public static Rule of(Constraint key, String event) {
            String rules = StringUtils.substringAfterLast(key.definition(), ")");
            return of(StringUtils.substringAfter(rules, "ON " + event + " "));
        }
    }

    public static ForeignKey of(TableName child, Constraint key) {
        return new ForeignKey(
                child,
                key.columns(),
                requireNonNull(key.references()),
                key.referencedColumns(),
                Rule.of(key, "DELETE"),
                Rule.of(key, "UPDATE"));
    }

    /** The referenced columns, in a table that goes by {@link #PARENT}. */
    public List<String> parentFields() {
        return referenced.stream().map(name -> PARENT + "." + Sql.quote(name)).toList();
    }

    /** What follows a FROM clause to leave the rows whose fields name no row of the parent table. */
    public String orphans(String parentTable, List<String> fields) {
        return " LEFT JOIN " + parentTable + " " + PARENT + " ON " + RowConditions.equal(parentFields(), fields)
                + " WHERE " + RowConditions.unmatched(parentFields()) + " AND " + RowConditions.noneNull(fields);
    }

    public Violation.Reason missingParent() {
        return new Violation.Reason(Violation.Kind.MISSING_PARENT, child, columns, parent.toString());
    }
}
