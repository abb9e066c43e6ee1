package dev.recordferry.database.mysql.ddl;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.TargetTable;
import dev.recordferry.database.mysql.apply.ViolationCollector;
import dev.recordferry.database.mysql.apply.ViolationCollector.Reason;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.UniqueIndex;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds and drops constraints, and finds the rows that one would refuse. */
public final class ConstraintDdl {
    private ConstraintDdl() {}

    /** As few statements as may be: InnoDB builds one full-text index at a time. */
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

    /** The table's constraint that has the name of this one. A foreign key and its index may share theirs. */
    static Optional<Constraint> namesake(Table table, Constraint constraint) {
        return table.constraints().stream()
                .filter(other -> drop(other).equalsIgnoreCase(drop(constraint)))
                .findFirst();
    }

    /** For a check, or for a unique index on columns. */
    public static void findBreaches(
            ViolationCollector blockers, TargetTable place, Constraint constraint, List<Column> key) {
        List<String> fields = place.fields(key.stream().map(Column::name).toList());
        if (constraint.kind() == Constraint.Kind.CHECK
                && !constraint.definition().endsWith("NOT ENFORCED */")) {
            blockers.find(
                    new Reason(Violation.Kind.CHECK, place.name(), constraint.columns(), constraint.name()),
                    key,
                    fields,
                    place.from() + " WHERE NOT " + constraint.definition().substring("CHECK".length()));
        } else if (constraint.unique() && constraint.plain()) {
            blockers.findTwins(
                    new Reason(Violation.Kind.DUPLICATE, place.name(), constraint.columns(), constraint.name()),
                    key,
                    fields,
                    UniqueIndex.of(constraint).values(place),
                    place.from());
        }
    }
}
