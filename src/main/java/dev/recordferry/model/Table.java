package dev.recordferry.model;

import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition.
 *
 * @param key the columns that identify a row; empty if there are none
 * @param parents the tables that it inherits from directly
 * @param partitions parents before their children
 */
public record Table(
        TableName name,
        List<Column> columns,
        List<String> key,
        List<Constraint> constraints,
        List<TableName> parents,
        @Nullable String partitionBy,
        List<Partition> partitions) {

    /** A table without partitions or inheritance, whose key is derived from its constraints. */
    public static Table of(TableName name, List<Column> columns, List<Constraint> constraints) {
        return new Table(name, columns, keyOf(columns, constraints), constraints, List.of(), null, List.of());
    }

    /** The primary key, else the narrowest unique index on columns that are never null, else nothing. */
    public static List<String> keyOf(List<Column> columns, List<Constraint> constraints) {
        Set<String> required = columns.stream()
                .filter(column -> !column.nullable())
                .map(Column::name)
                .collect(toSet());
        return constraints.stream()
                .filter(constraint ->
                        constraint.unique() && constraint.plain() && required.containsAll(constraint.columns()))
                .min(Comparator.comparing((Constraint constraint) -> constraint.kind() != Constraint.Kind.PRIMARY_KEY)
                        .thenComparing(constraint -> constraint.columns().size())
                        .thenComparing(Constraint::name))
                .map(Constraint::columns)
                .orElse(List.of());
    }

    public Optional<Column> column(String wanted) {
        return columns.stream().filter(column -> column.name().equals(wanted)).findFirst();
    }

    /** The column with exactly this name, else the only one whose name differs from it by letter case alone. */
    public Optional<Column> columnIgnoringCase(String wanted) {
        List<Column> matches = columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(wanted))
                .toList();
        return matches.size() == 1 ? Optional.of(matches.get(0)) : column(wanted);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public List<Column> keyColumns() {
        return key.stream().map(part -> column(part).orElseThrow()).toList();
    }

    /** Its foreign keys, and those that only some partition has. */
    public List<Constraint> foreignKeys() {
        return Stream.concat(
                        constraints.stream(),
                        partitions.stream().flatMap(partition -> partition.constraints().stream()))
                .filter(constraint -> constraint.kind() == Constraint.Kind.FOREIGN_KEY)
                .toList();
    }

    public Table withKey(List<String> newKey) {
        return new Table(name, columns, newKey, constraints, parents, partitionBy, partitions);
    }

    public Table withColumns(List<Column> newColumns) {
        return new Table(name, newColumns, key, constraints, parents, partitionBy, partitions);
    }

    public Table withConstraints(List<Constraint> newConstraints) {
        return new Table(name, columns, key, newConstraints, parents, partitionBy, partitions);
    }

    public Table withoutForeignKeys() {
        return filterConstraints(constraint -> constraint.kind() != Constraint.Kind.FOREIGN_KEY);
    }

    /** A copy in which the table and its partitions have only the matching constraints. */
    public Table filterConstraints(Predicate<Constraint> wanted) {
        UnaryOperator<List<Constraint>> kept =
                all -> all.stream().filter(wanted).toList();
        List<Partition> parts = partitions.stream()
                .map(part -> new Partition(
                        part.name(), part.parent(), part.bound(), part.partitionBy(), kept.apply(part.constraints())))
                .toList();
        return new Table(name, columns, key, kept.apply(constraints), parents, partitionBy, parts);
    }

    /** Whether the database enforces that the key is unique and not null. */
    public boolean keyIsEnforced() {
        return keyColumns().stream().noneMatch(Column::nullable)
                && constraints.stream()
                        .anyMatch(constraint ->
                                constraint.unique() && constraint.plain() && key.containsAll(constraint.columns()));
    }
}
