package dev.recordferry.database.h2.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Violation;
import dev.recordferry.database.h2.apply.ViolationCollector;
import dev.recordferry.database.h2.catalog.ColumnDefaults;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Constraint.Kind;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Brings one table of the target to the source's definition. Every step looks at the table as it is, so all can be
 * repeated. What the source did not change is left as the target's users have made it.
 */
final class TableAlteration {
    /** Indexes come last, or a foreign key would take one over and never let it be dropped. */
    private static final List<Kind> ORDER =
            List.of(Kind.PRIMARY_KEY, Kind.UNIQUE, Kind.CHECK, Kind.FOREIGN_KEY, Kind.UNIQUE_INDEX, Kind.INDEX);

    /** The kinds whose spelling H2 itself can cast to a value. */
    private static final Set<DataType.Kind> CAST_FROM_TEXT = EnumSet.complementOf(
            EnumSet.of(DataType.Kind.BINARY, DataType.Kind.JSON, DataType.Kind.JSONB, DataType.Kind.OTHER));

    private final Sql sql;
    private final TableCatalog catalog;
    private final TableDdl ddl;
    private final Table was;
    private final Table wanted;
    private final boolean resumed;
    private final Map<String, Column> renamed;
    private final Set<String> ownConstraints = new HashSet<>();
    private final List<RestrictiveChange> retypes = new ArrayList<>();

    /**
     * @param was the source's definition as it was last applied; empty if it has not changed since
     * @param resumed whether an earlier import began to change the table and did not finish
     */
    TableAlteration(Sql sql, TableCatalog catalog, TableDdl ddl, Table was, Table wanted, boolean resumed) {
        this.sql = sql;
        this.catalog = catalog;
        this.ddl = ddl;
        this.was = was;
        this.wanted = wanted;
        this.resumed = resumed;
        this.renamed = renames(was, wanted);
    }

    /**
     * H2 gives columns no lasting number. A new column that stands where a vanished one stood, with its type or its
     * place in the key, is taken for that one.
     */
    private static Map<String, Column> renames(Table was, Table wanted) {
        Map<String, Column> renamed = new LinkedHashMap<>();
        int at = 0;
        for (Column old : was.columns()) {
            int kept = wanted.columnNames().indexOf(old.name());
            if (kept >= 0) {
                at = kept + 1;
            } else if (at < wanted.columns().size()) {
                Column next = wanted.columns().get(at);
                boolean keys = was.key().contains(old.name()) && wanted.key().contains(next.name());
                if (was.column(next.name()).isEmpty() && (keys || next.type().equals(old.type()))) {
                    renamed.put(next.name(), old);
                    at++;
                }
            }
        }
        return renamed;
    }

    void renameColumns(Map<TableName, Table> target) {
        Table actual = requireNonNull(target.get(wanted.name()));
        for (Constraint constraint : actual.constraints()) {
            // A rename rewrites definitions, so a constraint is known by its name as well.
            if (was.constraints().stream()
                    .anyMatch(old -> same(old, constraint)
                            || (old.kind() == constraint.kind() && old.name().equals(constraint.name())))) {
                ownConstraints.add(constraint.name());
            }
        }
        renamed.forEach((name, old) -> {
            if (actual.column(old.name()).isPresent() && actual.column(name).isEmpty()) {
                alter("ALTER COLUMN " + Sql.quote(old.name()) + " RENAME TO " + Sql.quote(name));
            }
        });
    }

    void dropOutdated(Map<TableName, Table> target, boolean foreignKeys) {
        Table actual = requireNonNull(target.get(wanted.name()));
        List<String> recomputed = wanted.columns().stream()
                .filter(column -> actual.column(column.name())
                        .filter(now -> recomputed(now, column))
                        .isPresent())
                .map(Column::name)
                .toList();
        for (Constraint constraint : actual.constraints()) {
            boolean outdated = wanted.constraints().stream().noneMatch(now -> same(now, constraint))
                    || !Collections.disjoint(recomputed, constraint.columns());
            if (outdated
                    && ownConstraints.contains(constraint.name())
                    && (constraint.kind() == Kind.FOREIGN_KEY) == foreignKeys) {
                drop(constraint);
            }
        }
    }

    private void drop(Constraint constraint) {
        String name = Sql.quote(new TableName(wanted.name().schema(), constraint.name()));
        if (!constraint.index()) {
            alter("DROP CONSTRAINT IF EXISTS " + name + " RESTRICT");
            return;
        }
        try {
            sql.run("DROP INDEX IF EXISTS " + name);
            ddl.report().line("Dropped the index " + constraint.name() + " of " + wanted.name() + ".");
        } catch (Sql.Failed e) {
            if (e.reason().getErrorCode() != ErrorCode.INDEX_BELONGS_TO_CONSTRAINT_2) {
                throw e;
            }
            ddl.report()
                    .line("The index " + constraint.name() + " of " + wanted.name() + " stays: a constraint uses it.");
        }
    }

    void changeColumns() {
        List<Column> columns = catalog.columns(wanted.name());
        List<Column> dropped = columns.stream()
                .filter(now -> wanted.column(now.name())
                        .map(column -> recomputed(now, column))
                        .orElseGet(() -> was.column(now.name()).isPresent()))
                .sorted(Comparator.comparing(column -> column.generated() == null))
                .toList();
        Map<String, Column> staying =
                columns.stream().filter(not(dropped::contains)).collect(toMap(Column::name, column -> column));
        // H2 cannot drop a table's last column, nor add a second column of a name.
        dropped.stream()
                .filter(column -> column.generated() != null
                        || wanted.column(column.name()).isPresent())
                .forEach(column -> alter("DROP COLUMN " + Sql.quote(column.name())));
        for (Column column : wanted.columns().stream()
                .sorted(Comparator.comparing(c -> c.generated() != null))
                .toList()) {
            Column now = staying.get(column.name());
            if (now == null) {
                alter("ADD COLUMN " + ddl.column(column));
            } else {
                change(now, column);
            }
        }
        dropped.stream()
                .filter(column -> column.generated() == null
                        && wanted.column(column.name()).isEmpty())
                .forEach(column -> alter("DROP COLUMN " + Sql.quote(column.name())));
    }

    private void change(Column now, Column column) {
        String alter = "ALTER COLUMN " + Sql.quote(column.name());
        if (column.generated() == null && changed(now, column, Column::generated)) {
            alter(alter + " DROP EXPRESSION");
        }
        if (column.identity() == null && changed(now, column, Column::identity)) {
            alter(alter + " DROP IDENTITY");
        }
        if (column.nullable() && changed(now, column, Column::nullable)) {
            alter(alter + " DROP NOT NULL");
        }
        if (changed(now, column, it -> it.type().sql())) {
            retype(column, alter + " SET DATA TYPE ");
        }
        ColumnDefaults defaults = ColumnDefaults.of(column);
        if (changed(now, column, it -> ColumnDefaults.of(it).onInsert())) {
            alter(alter + (defaults.onInsert() == null ? " DROP DEFAULT" : " SET DEFAULT " + defaults.onInsert()));
        }
        if (column.identity() != null && changed(now, column, Column::identity)) {
            alter(alter + " SET GENERATED " + column.identity());
        }
        if (changed(now, column, it -> ColumnDefaults.of(it).onUpdate())) {
            alter(alter + (defaults.onUpdate() == null ? " DROP ON UPDATE" : " SET ON UPDATE " + defaults.onUpdate()));
        }
        if (changed(now, column, it -> ColumnDefaults.of(it).onNull())) {
            alter(alter + (defaults.onNull() ? " SET" : " DROP") + " DEFAULT ON NULL");
        }
    }

    /** If old values do not convert, the column holds text until the new ones have replaced them. */
    private void retype(Column column, String clause) {
        String type = column.type().sql();
        try {
            alter(clause + type);
        } catch (Sql.Failed e) {
            if (!Connections.aboutRows(e.reason())) {
                throw e;
            }
            if (column.type().array() || !CAST_FROM_TEXT.contains(column.type().kind())) {
                throw new FerryException(
                        "Cannot change " + wanted.name() + "." + column.name() + " to " + type + ": the target's values"
                                + " do not convert. Alter the column there as it was altered at the source.",
                        e);
            }
            alter(clause + "VARCHAR");
            String statement = "ALTER TABLE " + Sql.quote(wanted.name()) + " " + clause + type;
            retypes.add(new RestrictiveChange(
                    wanted.name(), "the type of " + column.name(), -1, () -> statement, Optional::empty));
        }
    }

    /** What the table still lacks, and rows could stand in the way of. */
    List<RestrictiveChange> tightenings(Map<TableName, Table> target) {
        Table actual = requireNonNull(target.get(wanted.name()));
        List<RestrictiveChange> steps = new ArrayList<>(retypes);
        for (Column column : wanted.columns()) {
            String name = Sql.quote(column.name());
            if (!column.nullable() && changed(actual.column(column.name()).orElseThrow(), column, Column::nullable)) {
                steps.add(new RestrictiveChange(
                        wanted.name(),
                        "NOT NULL for " + column.name(),
                        -1,
                        () -> "ALTER TABLE " + Sql.quote(wanted.name()) + " ALTER COLUMN " + name + " SET NOT NULL",
                        () -> ViolationCollector.where(
                                sql,
                                wanted,
                                SqlFragments.isNull(name),
                                Violation.Kind.NULL,
                                List.of(column.name()),
                                "NOT NULL")));
            }
        }
        for (Constraint constraint : wanted.constraints()) {
            if (actual.constraints().stream().anyMatch(now -> same(now, constraint))) {
                continue;
            }
            if (constraint.references() != null && !target.containsKey(constraint.references())) {
                ddl.report()
                        .line("The foreign key " + constraint.name() + " of " + wanted.name()
                                + " is left out: the target has no table " + constraint.references() + ".");
            } else {
                steps.add(new RestrictiveChange(
                        wanted.name(),
                        constraint.name(),
                        ORDER.indexOf(constraint.kind()),
                        () -> ddl.add(wanted.name(), constraint),
                        () -> ViolationCollector.breaking(sql, wanted, constraint)));
            }
        }
        return steps;
    }

    /** H2 computes a column's values anew only when the column is added. */
    private boolean recomputed(Column now, Column column) {
        return column.generated() != null && changed(now, column, Column::generated);
    }

    /** Whether the source changed something about a column that the target does not have yet. */
    private boolean changed(Column now, Column column, Function<Column, @Nullable Object> property) {
        Optional<Column> old = was.column(column.name()).or(() -> Optional.ofNullable(renamed.get(column.name())));
        Object value = property.apply(column);
        return !Objects.equals(property.apply(now), value)
                && (resumed || old.isEmpty() || !Objects.equals(property.apply(old.get()), value));
    }

    private static boolean same(Constraint a, Constraint b) {
        return a.kind() == b.kind() && a.definition().equals(b.definition());
    }

    private void alter(String clause) {
        sql.run("ALTER TABLE " + Sql.quote(wanted.name()) + " " + clause);
        ddl.report().line("Altered " + wanted.name() + ": " + clause.replace('\n', ' '));
    }
}
