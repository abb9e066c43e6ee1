package dev.recordferry.database.h2;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Key;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;

/** Words rows that are in the way as a blocker. */
final class H2Blockers {
    static final String FIRST = " FETCH FIRST " + Blocker.KEYS + " ROWS ONLY";

    private H2Blockers() {}

    /** The rows of a target's table that a query finds, if any. {@code from} is its FROM and WHERE. */
    static Optional<Blocker> ofTarget(
            Sql sql, Table table, String alias, String from, Blocker.Kind kind, List<String> columns, String subject) {
        long rows = sql.number("SELECT COUNT(*)" + from);
        if (rows == 0) {
            return Optional.empty();
        }
        List<Key> keys = table.key().isEmpty()
                ? List.of()
                : sql.list(
                        "SELECT " + H2Sql.of(alias, table.key()) + from + FIRST,
                        row -> Key.of(table.key(), H2Values.line(row)));
        return Optional.of(new Blocker(kind, table.name(), columns, subject, rows, keys));
    }

    /** The rows {@code t} of a target's table that meet a condition, if any. */
    static Optional<Blocker> where(
            Sql sql, Table table, String condition, Blocker.Kind kind, List<String> columns, String subject) {
        return ofTarget(
                sql, table, "t", " FROM " + Sql.quote(table.name()) + " t WHERE " + condition, kind, columns, subject);
    }

    /** The rows that break a constraint as the table stands. */
    static Optional<Blocker> breaking(Sql sql, Table table, Constraint constraint) {
        List<String> columns = constraint.columns();
        return switch (constraint.kind()) {
            case CHECK ->
                where(
                        sql,
                        table,
                        "NOT " + H2Constraints.condition(constraint),
                        Blocker.Kind.CHECK,
                        columns,
                        constraint.name());
            case FOREIGN_KEY ->
                where(
                        sql,
                        table,
                        H2Sql.dangles(constraint),
                        Blocker.Kind.MISSING_PARENT,
                        columns,
                        String.valueOf(constraint.references()));
            case PRIMARY_KEY, UNIQUE, UNIQUE_INDEX -> duplicates(sql, table, constraint);
            case INDEX, EXCLUSION -> Optional.empty();
        };
    }

    /** DISTINCT spills to disk and GROUP BY does not, so that is left until there are keys to name. */
    private static Optional<Blocker> duplicates(Sql sql, Table table, Constraint unique) {
        String columns = Sql.quote(unique.columns());
        String rows = " FROM " + Sql.quote(table.name()) + " t WHERE " + H2Constraints.clash(unique, "t", "t");
        long repeated = sql.number("SELECT COUNT(*)" + rows)
                - sql.number("SELECT COUNT(*) FROM (SELECT DISTINCT " + columns + rows + ")");
        if (repeated == 0) {
            return Optional.empty();
        }
        String condition = "%s AND (%s) IN (SELECT %s%s GROUP BY %s HAVING COUNT(*) > 1)"
                .formatted(H2Constraints.clash(unique, "t", "t"), columns, columns, rows, columns);
        return where(sql, table, condition, Blocker.Kind.DUPLICATE, unique.columns(), unique.name())
                .or(() -> Optional.of(new Blocker(
                        Blocker.Kind.DUPLICATE, table.name(), unique.columns(), unique.name(), repeated, List.of())));
    }
}
