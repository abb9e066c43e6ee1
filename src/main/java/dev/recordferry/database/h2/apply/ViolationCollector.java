package dev.recordferry.database.h2.apply;

import dev.recordferry.database.Violation;
import dev.recordferry.database.h2.catalog.ConstraintCatalog;
import dev.recordferry.database.h2.catalog.ValueCodec;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Key;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;

/** Words rows that are in the way as a blocker. */
public final class ViolationCollector {
    static final String FIRST = " FETCH FIRST " + Violation.KEYS + " ROWS ONLY";

    private ViolationCollector() {}

    /** The rows of a target's table that a query finds, if any. {@code from} is its FROM and WHERE. */
    static Optional<Violation> ofTarget(
            Sql sql,
            Table table,
            String alias,
            String from,
            Violation.Kind kind,
            List<String> columns,
            String subject) {
        long rows = sql.number("SELECT COUNT(*)" + from);
        if (rows == 0) {
            return Optional.empty();
        }
        List<Key> keys = table.key().isEmpty()
                ? List.of()
                : sql.list(
                        "SELECT " + SqlFragments.of(alias, table.key()) + from + FIRST,
                        row -> Key.of(table.key(), ValueCodec.line(row)));
        return Optional.of(new Violation(kind, table.name(), columns, subject, rows, keys));
    }

    /** The rows {@code t} of a target's table that meet a condition, if any. */
    public static Optional<Violation> where(
            Sql sql, Table table, String condition, Violation.Kind kind, List<String> columns, String subject) {
        return ofTarget(
                sql, table, "t", " FROM " + Sql.quote(table.name()) + " t WHERE " + condition, kind, columns, subject);
    }

    /** The rows that break a constraint as the table stands. */
    public static Optional<Violation> breaking(Sql sql, Table table, Constraint constraint) {
        List<String> columns = constraint.columns();
        return switch (constraint.kind()) {
            case CHECK ->
                where(
                        sql,
                        table,
                        "NOT " + ConstraintCatalog.condition(constraint),
                        Violation.Kind.CHECK,
                        columns,
                        constraint.name());
            case FOREIGN_KEY ->
                where(
                        sql,
                        table,
                        SqlFragments.dangles(constraint),
                        Violation.Kind.MISSING_PARENT,
                        columns,
                        String.valueOf(constraint.references()));
            case PRIMARY_KEY, UNIQUE, UNIQUE_INDEX -> duplicates(sql, table, constraint);
            case INDEX, EXCLUSION -> Optional.empty();
        };
    }

    /** DISTINCT spills to disk and GROUP BY does not, so that is left until there are keys to name. */
    private static Optional<Violation> duplicates(Sql sql, Table table, Constraint unique) {
        String columns = Sql.quote(unique.columns());
        String rows = " FROM " + Sql.quote(table.name()) + " t WHERE " + ConstraintCatalog.clash(unique, "t", "t");
        long repeated = sql.number("SELECT COUNT(*)" + rows)
                - sql.number("SELECT COUNT(*) FROM (SELECT DISTINCT " + columns + rows + ")");
        if (repeated == 0) {
            return Optional.empty();
        }
        String condition = "%s AND (%s) IN (SELECT %s%s GROUP BY %s HAVING COUNT(*) > 1)"
                .formatted(ConstraintCatalog.clash(unique, "t", "t"), columns, columns, rows, columns);
        return where(sql, table, condition, Violation.Kind.DUPLICATE, unique.columns(), unique.name())
                .or(() -> Optional.of(new Violation(
                        Violation.Kind.DUPLICATE, table.name(), unique.columns(), unique.name(), repeated, List.of())));
    }
}
