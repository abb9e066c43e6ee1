package dev.recordferry.database.h2.ddl;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.h2.catalog.ColumnDefaults;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Sequence;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.UserType;
import dev.recordferry.model.runtime.Report;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Creates the source's objects in a target. */
final class TableDdl {
    private final Sql sql;
    private final Catalog source;
    private final String defaultSchema;
    private final Report report;

    TableDdl(Sql sql, Catalog source, String defaultSchema, Report report) {
        this.sql = sql;
        this.source = source;
        this.defaultSchema = defaultSchema;
        this.report = report;
    }

    Report report() {
        return report;
    }

    /** Creates the schemas, sequences and domains that the target lacks. */
    void createNeeds(TableCatalog target) {
        List<String> schemas = InformationSchema.texts(sql, "SELECT SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA");
        Stream.of(
                        source.tables().stream().map(Table::name),
                        source.types().stream().map(UserType::name),
                        source.sequences().stream().map(Sequence::name))
                .flatMap(names -> names.map(name -> here(name).schema()))
                .distinct()
                .filter(not(schemas::contains))
                .forEach(schema -> sql.run("CREATE SCHEMA " + Sql.quote(schema)));
        for (Sequence sequence : source.sequences()) {
            if (!sequence.owned()) {
                sql.run("CREATE SEQUENCE IF NOT EXISTS " + Sql.quote(here(sequence.name())) + " AS " + sequence.type()
                        + " " + options(sequence));
            }
        }
        Map<TableName, UserType> domains = target.domains().stream().collect(toMap(UserType::name, domain -> domain));
        for (UserType domain : source.types()) {
            UserType present = domains.get(here(domain.name()));
            String name = Sql.quote(here(domain.name()));
            String definition = here(domain.definition());
            if (present == null) {
                sql.run("CREATE DOMAIN " + name + " " + definition + " " + here(String.join(" ", domain.members())));
            } else if (!present.definition().equals(definition)
                    || !present.members().equals(domain.members())) {
                report.line("The domain " + domain.name() + " differs from the source's, and stays as it is.");
            }
        }
    }

    /** With its primary key, by which H2 stores the rows if it is there from the start. */
    void createTable(Table table) {
        Stream<String> columns =
                table.columns().stream().map(column -> column(column) + (column.nullable() ? "" : " NOT NULL"));
        Stream<String> key = table.constraints().stream()
                .filter(constraint -> constraint.kind() == Constraint.Kind.PRIMARY_KEY)
                .map(constraint -> named(table.name(), constraint));
        sql.run("CREATE TABLE " + Sql.quote(table.name())
                + Stream.concat(columns, key).collect(joining(", ", " (", ")")));
    }

    /** A column's definition, without NOT NULL. */
    String column(Column column) {
        String head = Sql.quote(column.name()) + " " + column.type().sql();
        if (column.generated() != null) {
            return head + " GENERATED ALWAYS AS (" + column.generated() + ")";
        }
        if (column.identity() != null) {
            String options = source.sequences().stream()
                    .filter(sequence -> sequence.name().equals(column.sequence()))
                    .map(sequence -> " (" + options(sequence) + ")")
                    .collect(joining());
            return head + " GENERATED " + column.identity() + " AS IDENTITY" + options
                    + ColumnDefaults.of(column).afterDefault();
        }
        return column.defaultValue() == null ? head : head + " DEFAULT " + column.defaultValue();
    }

    /** The statement that adds a constraint or an index. */
    String add(TableName table, Constraint constraint) {
        if (!constraint.index()) {
            return "ALTER TABLE " + Sql.quote(table) + " ADD " + named(table, constraint);
        }
        int columns = constraint.definition().indexOf('(');
        String name = free("INFORMATION_SCHEMA.INDEXES WHERE INDEX_SCHEMA = ? AND INDEX_NAME = ?", table, constraint);
        return "CREATE %s%sINDEX %s ON %s %s"
                .formatted(
                        constraint.unique() ? "UNIQUE " : "",
                        constraint.definition().substring(0, columns),
                        Sql.quote(new TableName(table.schema(), name)),
                        Sql.quote(table),
                        constraint.definition().substring(columns));
    }

    /** A source's table as the target would have it: less the expressions that call functions which it lacks. */
    Table localize(Table table) {
        Table respelled = respell(table);
        return respelled.withColumns(respelled.columns().stream()
                .map(column -> {
                    ColumnDefaults defaults = ColumnDefaults.of(column);
                    Optional<String> lack = Stream.of(column.generated(), defaults.onInsert(), defaults.onUpdate())
                            .filter(Objects::nonNull)
                            .flatMap(expression -> missingFunction(expression).stream())
                            .findFirst();
                    lack.ifPresent(reason -> report.line(
                            "Cannot create the expression of " + table.name() + "." + column.name() + ": " + reason));
                    return lack.isPresent() ? with(column, column.type(), null, null) : column;
                })
                .toList());
    }

    /** A source's table with the default schema spelled as it is here, which DATABASE_TO_LOWER changes. */
    Table respell(Table table) {
        List<Column> columns = table.columns().stream()
                .map(column -> {
                    DataType type = column.type();
                    return with(
                            column,
                            new DataType(here(type.sql()), type.kind(), type.size(), type.scale(), type.array()),
                            column.defaultValue() == null ? null : here(column.defaultValue()),
                            column.generated());
                })
                .toList();
        List<Constraint> constraints = table.constraints().stream()
                .map(constraint -> new Constraint(
                        constraint.name(),
                        constraint.kind(),
                        constraint.columns(),
                        constraint.plain(),
                        here(constraint.definition()),
                        constraint.references() == null ? null : here(constraint.references()),
                        constraint.referencedColumns()))
                .toList();
        return Table.of(here(table.name()), columns, constraints).withKey(table.key());
    }

    private static Column with(
            Column column, DataType type, @Nullable String defaultValue, @Nullable String generated) {
        return new Column(
                column.name(),
                column.number(),
                type,
                column.nullable(),
                column.collation(),
                defaultValue,
                generated,
                column.inputs(),
                column.identity(),
                column.sequence(),
                column.withheld());
    }

    /** H2 looks for functions as it parses, before it would miss the columns. */
    private Optional<String> missingFunction(String expression) {
        return sql.with(connection -> {
            try {
                connection.prepareStatement("SELECT " + expression).close();
                return Optional.empty();
            } catch (SQLException e) {
                return switch (e.getErrorCode()) {
                    case ErrorCode.FUNCTION_NOT_FOUND_1,
                            ErrorCode.FUNCTION_ALIAS_NOT_FOUND_1,
                            ErrorCode.SCHEMA_NOT_FOUND_1 -> Optional.of(Connections.reason(e));
                    default -> Optional.empty();
                };
            }
        });
    }

    private String named(TableName table, Constraint constraint) {
        String name = free(
                "(SELECT CONSTRAINT_SCHEMA s, CONSTRAINT_NAME n FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS UNION ALL"
                        + " SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME FROM INFORMATION_SCHEMA.DOMAIN_CONSTRAINTS)"
                        + " WHERE s = ? AND n = ?",
                table,
                constraint);
        return "CONSTRAINT " + Sql.quote(new TableName(table.schema(), name)) + " " + constraint.definition();
    }

    /** The source's name, or one like it: the names that H2 makes up recur in every database. */
    private String free(String holders, TableName table, Constraint constraint) {
        String name = constraint.name();
        for (int i = 2; InformationSchema.exists(sql, "SELECT 1 FROM " + holders, table.schema(), name); i++) {
            name = constraint.name() + "_" + i;
        }
        return name;
    }

    private static String options(Sequence sequence) {
        return "START WITH " + sequence.start() + " INCREMENT BY " + sequence.increment() + " MINVALUE "
                + sequence.min() + " MAXVALUE " + sequence.max() + (sequence.cycles() ? " CYCLE" : "");
    }

    private TableName here(TableName name) {
        return name.inDefaultSchema() ? new TableName(defaultSchema, name.name()) : name;
    }

    private String here(String definition) {
        String local = Sql.quote(defaultSchema) + ".";
        return definition.replace("\"PUBLIC\".", local).replace("\"public\".", local);
    }
}
