package dev.recordferry.model;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A constraint or an index of a table.
 *
 * @param columns the columns that it covers, in order; for an expression, those that the expression reads
 * @param plain whether it covers exactly these columns in every row: no expression and no condition
 * @param definition its SQL in the table's engine, without its own name and its table's
 * @param references the parent table of a foreign key
 * @param referencedColumns the parent's columns, in the order of {@code columns}
 */
public record Constraint(
        String name,
        Kind kind,
        List<String> columns,
        boolean plain,
        String definition,
        @Nullable TableName references,
        List<String> referencedColumns) {

    /** A name or a string in any engine's quotes. One with a doubled quote matches in two parts. */
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|`[^`]*`|'[^']*'");

    /** Listed in an order in which they can be created. */
    public enum Kind {
        PRIMARY_KEY,
        UNIQUE,
        UNIQUE_INDEX,
        INDEX,
        EXCLUSION,
        CHECK,
        FOREIGN_KEY
    }

    public boolean unique() {
        return kind == Kind.PRIMARY_KEY || kind == Kind.UNIQUE || kind == Kind.UNIQUE_INDEX;
    }

    /** False for PostgreSQL's {@code NOT ENFORCED}: no row is checked, and no referential action fires. */
    public boolean enforced() {
        return !definition.endsWith(" NOT ENFORCED");
    }

    /** Whether it is a PERIOD foreign key, whose last column the parent's rows must cover rather than equal. */
    public boolean temporal() {
        return kind == Kind.FOREIGN_KEY && hasKeywords(", PERIOD ");
    }

    /** Whether it is a key whose periods must not overlap, rather than differ. PostgreSQL gives it a GiST index, not a B-tree. */
    public boolean withoutOverlaps() {
        return unique() && hasKeywords(" WITHOUT OVERLAPS)");
    }

    public boolean index() {
        return kind == Kind.INDEX || kind == Kind.UNIQUE_INDEX;
    }

    private boolean hasKeywords(String keywords) {
        return QUOTED.matcher(definition).replaceAll("").contains(keywords);
    }
}
