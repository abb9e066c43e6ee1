package dev.recordferry.database.mysql.ddl;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.catalog.UniqueIndex;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds and drops constraints, and finds the rows that violate one. */
public final class ConstraintDdl {
    private ConstraintDdl() {}

    /** Uses as few statements as possible: InnoDB builds one full-text index at a time. */
    public static List<String> add(String table, List<Constraint> constraints) {
        return constraints.stream()
                .collect(groupingBy(
                        constraint -> isFullText(constraint) ? constraint.name() : "",
                        TreeMap::new,
                        Collectors.mapping(ConstraintDdl::add, joining(", "))))
                .values()
                .stream()
                .map(clauses -> "ALTER TABLE " + table + " " + clauses)
                .toList();
    }

    static String add(Constraint constraint) {
        return "ADD " + TableCatalog.clause(constraint);
    }

    static String drop(Constraint constraint) {
        return switch (constraint.kind()) {
            case PRIMARY_KEY -> "DROP PRIMARY KEY";
            case FOREIGN_KEY -> "DROP FOREIGN KEY " + Sql.quote(constraint.name());
            case CHECK -> "DROP CONSTRAINT " + Sql.quote(constraint.name());
            default -> "DROP KEY " + Sql.quote(constraint.name());
        };
    }

    static boolean isFullText(Constraint constraint) {
        return constraint.definition().startsWith("FULLTEXT");
    }

    /** Keeps the namespaces apart: a foreign key and its index may share a name. */
    static boolean sameName(Constraint one, Constraint other) {
        return drop(one).equalsIgnoreCase(drop(other));
    }

    static Optional<Constraint> namesake(Table table, Constraint constraint) {
        return table.constraints().stream()
                .filter(other -> sameName(other, constraint))
                .findFirst();
    }

    /** For a check, or for a unique index on columns. */
    public static void findViolations(
            MySqlViolations violations, TargetTable table, Constraint constraint, List<Column> key) {
        List<String> fields = table.fields(key.stream().map(Column::name).toList());
        if (constraint.kind() == Constraint.Kind.CHECK
                && !constraint.definition().endsWith("NOT ENFORCED */")) {
            violations.find(
                    new Violation.Reason(Violation.Kind.CHECK, table.name(), constraint.columns(), constraint.name()),
                    key,
                    fields,
                    table.from() + " WHERE NOT " + constraint.definition().substring("CHECK".length()));
        } else if (constraint.unique() && constraint.plain()) {
            violations.findDuplicates(
                    new Violation.Reason(
                            Violation.Kind.DUPLICATE, table.name(), constraint.columns(), constraint.name()),
                    key,
                    fields,
                    UniqueIndex.of(constraint).values(table),
                    table.from());
        }
    }
}
