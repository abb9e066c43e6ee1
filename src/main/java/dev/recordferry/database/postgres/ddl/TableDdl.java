package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.apply.ValueCoercion;
import dev.recordferry.database.postgres.catalog.PostgresSequences;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Sequence;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates tables, and makes their columns follow the source's. */
public final class TableDdl {
    private final Sql sql;
    private final Map<TableName, Sequence> sequences;
    private final Report report;

    TableDdl(Sql sql, Catalog source, Report report) {
        this.sql = sql;
        this.sequences = source.sequences().stream().collect(toMap(Sequence::name, sequence -> sequence));
        this.report = report;
    }

    /** The statement for a table of bare columns: no defaults, no identity and no constraints. */
    static String create(TableName name, List<Column> columns, String tail) {
        return "CREATE TABLE " + Sql.quote(name) + " ("
                + columns.stream()
                        .map(column -> bare(column, true) + (column.nullable() ? "" : " NOT NULL"))
                        .collect(joining(", "))
                + ")" + tail;
    }

    void create(Table table) {
        List<TableName> parents = table.parents().stream()
                .filter(parent -> exists(Sql.quote(parent)))
                .toList();
        String tail =
                (parents.isEmpty() ? "" : parents.stream().map(Sql::quote).collect(joining(", ", " INHERITS (", ")")))
                        + (table.partitionBy() == null ? "" : " PARTITION BY " + table.partitionBy());
        // An heir may not repeat the expression of a column that its parent generates.
        List<String> inherited = parents.stream()
                .flatMap(parent -> sql
                        .texts(
                                "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attgenerated <> ''",
                                Sql.quote(parent))
                        .stream())
                .toList();
        List<Column> columns = table.columns().stream()
                .filter(column -> !inherited.contains(column.name()))
                .toList();
        Optional<Sql.Failed> failed = sql.tryStatement(create(table.name(), columns, tail));
        if (failed.isPresent()) {
            List<Column> plain = columns.stream().map(TableDdl::notGenerated).toList();
            if (plain.equals(columns)
                    || sql.tryStatement(create(table.name(), plain, tail)).isPresent()) {
                throw new FerryException(
                        "Cannot create the table " + table.name() + ": "
                                + Connections.said(failed.get().reason())
                                + ". Create what it needs on the target, or add it to the importer's excludedTypes.",
                        failed.get());
            }
            cannot(
                    "the generated columns of " + table.name() + ", which hold the source's values instead",
                    failed.get());
        }
        finishColumns(table);
        table.partitions().forEach(partition -> sql.run(PartitionDdl.create(partition)));
    }

    void finishColumns(Table table) {
        for (Column column : table.columns()) {
            if (column.defaultValue() != null) {
                setDefault(table, column);
            }
            if (column.identity() != null) {
                addIdentity(table, column);
            }
        }
    }

    private static boolean retypes(Table before, Table wanted) {
        return wanted.columns().stream()
                .anyMatch(column -> earlier(before, wanted, column)
                        .filter(old -> !sameType(old, column))
                        .isPresent());
    }

    void rename(Table before, Table wanted, Table actual) {
        for (Column column : wanted.columns()) {
            earlier(before, wanted, column)
                    .filter(old -> actual.column(column.name()).isEmpty()
                            && actual.column(old.name()).isPresent())
                    .ifPresent(old -> sql.run("ALTER TABLE " + Sql.quote(wanted.name()) + " RENAME "
                            + Sql.quote(old.name()) + " TO " + Sql.quote(column.name())));
        }
    }

    /**
     * After the renames. Changes only what changed at the source, so that what the target has changed itself stays.
     *
     * @param freeColumn is given a column that foreign keys must let go of
     */
    void follow(Table before, Table wanted, Table actual, Consumer<String> freeColumn) {
        String alter = "ALTER TABLE " + Sql.quote(wanted.name());
        Map<String, Column> has = actual.columns().stream().collect(toMap(Column::name, column -> column));
        // A generated column is made anew if its expression or an input's type has changed. It goes first, since it
        // holds on to its inputs.
        Stream<Column> remade = wanted.columns().stream()
                .filter(column -> column.generated() != null
                        && has.containsKey(column.name())
                        && (retypes(before, wanted)
                                || earlier(before, wanted, column)
                                        .filter(old -> !Objects.equals(column.generated(), old.generated()))
                                        .isPresent()));
        Stream<Column> gone = before.columns().stream()
                .filter(old -> wanted.column(old.name()).isEmpty() && has.containsKey(old.name()));
        for (Column column : Stream.concat(remade, gone)
                .sorted(Comparator.comparing(old -> old.generated() == null))
                .toList()) {
            freeColumn.accept(column.name());
            sql.run(alter + " DROP COLUMN " + Sql.quote(column.name()));
            has.remove(column.name());
        }
        for (Column column : wanted.columns().stream()
                .sorted(Comparator.comparing(column -> column.generated() != null))
                .toList()) {
            Column now = has.get(column.name());
            if (now == null) {
                add(wanted, column);
            } else {
                earlier(before, wanted, column)
                        .filter(old -> !old.equals(column))
                        .ifPresent(old -> change(wanted, old, column, now, freeColumn));
            }
        }
        before.parents().stream()
                .filter(parent ->
                        !wanted.parents().contains(parent) && actual.parents().contains(parent))
                .forEach(parent -> sql.run(alter + " NO INHERIT " + Sql.quote(parent)));
    }

    /** What needs the rows to be there, or the table to have its last form. */
    void complete(@Nullable Table before, Table wanted, Table actual) {
        for (Column column : wanted.columns()) {
            Column now = actual.column(column.name()).orElse(null);
            Optional<Column> old = before == null ? Optional.empty() : earlier(before, wanted, column);
            if (now == null
                    || old.filter(column::equals)
                            .filter(same -> !retypes(requireNonNull(before), wanted))
                            .isPresent()) {
                continue;
            }
            if (!column.nullable() && now.nullable() && !(column.withheld() && now.generated() == null)) {
                // The source's rows all have a value, so any that lack one are the target's own, and those stay as they
                // are.
                sql.tryStatement("ALTER TABLE " + Sql.quote(wanted.name()) + " ALTER " + Sql.quote(column.name())
                                + " SET NOT NULL")
                        .ifPresent(
                                failed -> report.line(
                                        wanted.name() + "." + column.name()
                                                + " allows NULL, unlike the source's, since rows of the target's own have no value there."));
            }
            if (column.identity() != null && now.identity() == null) {
                addIdentity(wanted, column);
            }
            Sequence sequence = sequences.get(column.sequence());
            if (column.identity() == null
                    && sequence != null
                    && sequence.owned()
                    && sequence.name().equals(now.sequence())) {
                sql.tryStatement("ALTER SEQUENCE " + Sql.quote(sequence.name()) + " OWNED BY "
                        + Sql.quote(wanted.name()) + "." + Sql.quote(column.name()));
            }
        }
        wanted.parents().stream()
                .filter(parent -> !actual.parents().contains(parent) && exists(Sql.quote(parent)))
                .forEach(parent -> sql.tryStatement(
                                "ALTER TABLE " + Sql.quote(wanted.name()) + " INHERIT " + Sql.quote(parent))
                        .ifPresent(
                                failed -> cannot("the inheritance of " + wanted.name() + " from " + parent, failed)));
    }

    /** With its default, which the target's own rows then get. */
    private void add(Table table, Column column) {
        String add = "ALTER TABLE " + Sql.quote(table.name()) + " ADD ";
        String identity = column.identity() == null ? "" : " " + identity(column);
        sql.tryStatement(add
                        + bare(column, true)
                        + (column.defaultValue() == null ? identity : " DEFAULT " + column.defaultValue()))
                .ifPresent(failed -> {
                    sql.run(add + bare(column, false));
                    cannot(
                            "the " + (column.generated() == null ? "default" : "expression") + " of " + table.name()
                                    + "." + column.name(),
                            failed);
                });
    }

    private void change(Table table, Column old, Column column, Column now, Consumer<String> freeColumn) {
        String alter = "ALTER TABLE " + Sql.quote(table.name()) + " ALTER " + Sql.quote(column.name());
        if (now.generated() != null && column.generated() == null) {
            sql.run(alter + " DROP EXPRESSION");
        }
        if (now.identity() != null && !Objects.equals(old.identity(), column.identity())) {
            sql.run(alter + (column.identity() == null ? " DROP IDENTITY" : " SET GENERATED " + column.identity()));
        }
        boolean retyped = !sameType(old, column) && !sameType(now, column);
        boolean newDefault = retyped || !Objects.equals(old.defaultValue(), column.defaultValue());
        if (newDefault && now.defaultValue() != null) {
            sql.run(alter + " DROP DEFAULT");
        }
        if (retyped) {
            retype(table, column, alter, freeColumn);
        }
        if (newDefault && column.defaultValue() != null) {
            setDefault(table, column);
        }
        if (column.nullable() && !now.nullable()) {
            sql.run(alter + " DROP NOT NULL");
        }
    }

    /** The source's rows are all sent again, so only the target's own can lose a value that the new type cannot hold. */
    private void retype(Table table, Column column, String alter, Consumer<String> freeColumn) {
        String type = " TYPE " + column.type().sql() + collation(column);
        if (sql.tryStatement(alter + type).isEmpty()) {
            return;
        }
        freeColumn.accept(column.name());
        String name = Sql.quote(table.name());
        sql.texts("""
                SELECT quote_ident(conname) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
                WHERE conrelid = ?::regclass AND attname = ? AND contype IN ('p', 'c') AND conislocal""", name, column.name())
                .forEach(constraint -> sql.run("ALTER TABLE " + name + " DROP CONSTRAINT " + constraint));
        String converted = ValueCoercion.orNull(
                sql, column.type().sql(), "CAST(v AS " + column.type().sql() + ")");
        sql.run(alter + " DROP NOT NULL");
        sql.run(alter + type + " USING " + converted + "(" + Sql.quote(column.name()) + "::text)");
        report.line(table.name() + "." + column.name() + " is now "
                + column.type().sql() + ". In rows of the target's own, a value that is no such thing became NULL.");
    }

    private void setDefault(Table table, Column column) {
        String only = table.partitionBy() == null ? "ONLY " : "";
        sql.tryStatement("ALTER TABLE " + only + Sql.quote(table.name()) + " ALTER " + Sql.quote(column.name())
                        + " SET DEFAULT " + column.defaultValue())
                .ifPresent(failed -> cannot("the default of " + table.name() + "." + column.name(), failed));
    }

    private void addIdentity(Table table, Column column) {
        sql.tryStatement("ALTER TABLE " + Sql.quote(table.name()) + " ALTER " + Sql.quote(column.name()) + " ADD "
                        + identity(column))
                .ifPresent(failed -> cannot("the identity of " + table.name() + "." + column.name(), failed));
    }

    private String identity(Column column) {
        Sequence sequence = sequences.get(column.sequence());
        String options = sequence == null
                ? ""
                : " (" + (exists(Sql.quote(sequence.name())) ? "" : "SEQUENCE NAME " + Sql.quote(sequence.name()) + " ")
                        + PostgresSequences.options(sequence) + ")";
        return "GENERATED " + column.identity() + " AS IDENTITY" + options;
    }

    /** The same column as it was: of that name, or else renamed. */
    private static Optional<Column> earlier(Table before, Table wanted, Column column) {
        return before.column(column.name())
                .or(() -> before.columns().stream()
                        .filter(old -> old.number() == column.number()
                                && sameType(old, column)
                                && wanted.column(old.name()).isEmpty())
                        .findFirst());
    }

    private static boolean sameType(Column one, Column other) {
        return one.type().sql().equals(other.type().sql()) && Objects.equals(one.collation(), other.collation());
    }

    private static String bare(Column column, boolean generated) {
        return Sql.quote(column.name()) + " " + column.type().sql() + collation(column)
                + (generated && column.generated() != null
                        ? " GENERATED ALWAYS AS (" + column.generated() + ") STORED"
                        : "");
    }

    public static String collation(Column column) {
        return column.collation() == null ? "" : " COLLATE " + column.collation();
    }

    private static Column notGenerated(Column c) {
        return c.generated() == null
                ? c
                : new Column(
                        c.name(),
                        c.number(),
                        c.type(),
                        c.nullable() || c.withheld(),
                        c.collation(),
                        null,
                        null,
                        List.of(),
                        null,
                        null,
                        c.withheld());
    }

    private boolean exists(String relation) {
        return sql.exists("SELECT WHERE to_regclass(?) IS NOT NULL", relation);
    }

    private void cannot(String what, Sql.Failed failed) {
        report.line("Could not create " + what + ": " + Connections.said(failed.reason()) + ".");
    }
}
