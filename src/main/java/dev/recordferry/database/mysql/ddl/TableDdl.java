package dev.recordferry.database.mysql.ddl;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableAttributes;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Creates tables, and writes the column definitions of CREATE TABLE and ALTER TABLE. */
public final class TableDdl {
    /** By the error with which each refuses a table that has no primary key. */
    private static final Map<Integer, String> PRIMARY_KEY_SETTINGS =
            Map.of(3750, "sql_require_primary_key", 1173, "innodb_force_primary_key");

    private TableDdl() {}

    /** Leaves out foreign keys, which are added after the rows, and the deferred constraints. */
    static void create(Sql sql, Table table, TableAttributes attributes, String name, List<Constraint> deferred) {
        // Attributes that this server refuses are tried again one table at a time, and reported then.
        sql.tryInAutoCommit(statement(table, attributes, name, deferred))
                .flatMap(failed ->
                        sql.tryInAutoCommit(statement(table, TableAttributes.none(table.name()), name, deferred)))
                .ifPresent(failed -> {
                    throw new FerryException(refusal(table, failed), failed);
                });
    }

    private static Problem refusal(Table table, Sql.Failed failed) {
        Problem cannot = Problem.of("Cannot create the table " + table.name() + " on the target");
        String setting = PRIMARY_KEY_SETTINGS.get(failed.reason().getErrorCode());
        return setting == null
                ? cannot.details(Connections.serverMessage(failed.reason()))
                        .remedy("Create it there by hand, or add it to the importer's excludedTypes.")
                : cannot.because("it has no primary key, which the target's " + setting + " requires")
                        .remedy("Add it to the importer's excludedTypes, or turn " + setting + " off on the target.");
    }

    private static String statement(Table table, TableAttributes attributes, String name, List<Constraint> deferred) {
        Stream<String> columns =
                table.columns().stream().map(column -> definition(column, attributes, table.constraints()));
        Stream<String> constraints = table.withoutForeignKeys().constraints().stream()
                .filter(constraint -> !deferred.contains(constraint) && !isInline(constraint, attributes))
                .map(TableCatalog::clause);
        return "CREATE TABLE " + Sql.quote(name)
                + Stream.concat(columns, constraints).collect(joining(", ", " (", ")"))
                + " ENGINE=InnoDB " + String.join(" ", attributes.options())
                + (table.partitionBy() == null ? "" : " PARTITION BY " + table.partitionBy());
    }

    /** Whether it is a check in a column's definition, which MariaDB cannot drop by name. */
    static boolean isInline(Constraint constraint, TableAttributes attributes) {
        return attributes.column(constraint.name()).contains(constraint.definition());
    }

    /** With its comment and options, and with its own check if that is among these constraints. */
    static String definition(Column column, TableAttributes attributes, List<Constraint> constraints) {
        return definition(column, column.name(), attributes, constraints);
    }

    /** The same for a column that the attributes know by another name. */
    static String definition(Column column, String knownAs, TableAttributes attributes, List<Constraint> constraints) {
        List<String> clauses = new ArrayList<>(attributes.column(knownAs));
        clauses.removeIf(clause -> clause.startsWith("CHECK ")
                && constraints.stream()
                        .noneMatch(check -> check.name().equals(knownAs)
                                && check.definition().equals(clause)));
        boolean inherits = !clauses.remove(TableAttributes.OWN_CHARACTER_SET) && attributes.isDefaultCollation(column);
        String bare = column.type().sql().replaceFirst(" CHARACTER SET \\w+$", "");
        String compressed = clauses.stream()
                .filter(clause -> clause.matches("/\\*M!\\d+ COMPRESSED.*"))
                .findFirst()
                .orElse("");
        clauses.remove(compressed);
        boolean compressible = bare.matches("var.*|\\w*(text|blob)");
        String type = bare
                + (compressible ? " " + compressed : "")
                + (inherits ? "" : declaredType(column).substring(bare.length()));
        return definition(column, type) + " " + String.join(" ", clauses);
    }

    static String definition(Column column) {
        return definition(column, declaredType(column));
    }

    private static String definition(Column column, String type) {
        String start = Sql.quote(column.name()) + " " + type;
        if (column.generated() != null) {
            return start + " GENERATED ALWAYS AS " + column.generated() + (column.nullable() ? "" : " NOT NULL");
        }
        return start
                + (column.nullable() ? " NULL" : " NOT NULL")
                + TableCatalog.defaultClause(column)
                + (column.identity() == null ? "" : " AUTO_INCREMENT");
    }

    /** With its default or expression, but nullable, and accepting any text in place of JSON. */
    public static String unconstrained(Column column) {
        return Sql.quote(column.name()) + " " + type(column)
                + (column.generated() == null
                        ? " NULL" + TableCatalog.defaultClause(column)
                        : " GENERATED ALWAYS AS " + column.generated());
    }

    /** The type that holds its values in a temporary table. */
    static String type(Column column) {
        return column.type().holds(DataType.Kind.JSON)
                ? "longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
                : declaredType(column);
    }

    static String declaredType(Column column) {
        return column.type().sql() + (column.collation() == null ? "" : " COLLATE " + Sql.quote(column.collation()));
    }

    static String alter(TargetTable table, List<String> clauses) {
        return "ALTER TABLE " + table.stored() + " " + String.join(", ", clauses);
    }
}
