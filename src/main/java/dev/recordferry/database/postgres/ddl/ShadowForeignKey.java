package dev.recordferry.database.postgres.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.ForeignKey;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A foreign key between two shadow tables. Adding it locks both, so it is added {@code NOT VALID}, and validated while
 * other connections work on other tables. One that fails here is retried with the other constraints, which reports why.
 */
record ShadowForeignKey(ShadowTable child, Constraint constraint, ShadowTable parent) {
    /** What precedes the parent's name, and what follows it. A quoted name may contain anything. */
    private static final Pattern AROUND_PARENT = Pattern.compile(
            "(FOREIGN KEY \\((?:\"[^\"]*\"|[^\")])*+\\) REFERENCES )(?:\"[^\"]*\"|[^\"(])*+(.*)", Pattern.DOTALL);

    /** Returns whether it was added. */
    boolean addNotValid(Sql sql) {
        Matcher parts = AROUND_PARENT.matcher(constraint.definition());
        return parts.matches()
                && sql.tryInAutoCommit(alter("ADD") + " " + parts.group(1) + Sql.quote(parent.shadowName())
                                + parts.group(2) + " NOT VALID")
                        .isEmpty();
    }

    /** Returns whether all rows have their parents. */
    boolean validate(Sql sql) {
        boolean merge = ConstraintDdl.hasIndexFor(child.table(), ForeignKey.of(child.shadowName(), constraint));
        return ConstraintDdl.checkForeignKey(sql, merge, () -> sql.tryInAutoCommit(alter("VALIDATE")))
                .isEmpty();
    }

    void drop(Sql sql) {
        sql.run(alter("DROP"));
    }

    private String alter(String action) {
        return "ALTER TABLE " + Sql.quote(child.shadowName()) + " " + action + " CONSTRAINT "
                + Sql.quote(constraint.name());
    }
}
