package dev.recordferry.database.mysql.ddl;

import static java.util.function.Predicate.not;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TableAttributes;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.schema.SchemaDiff;
import dev.recordferry.database.schema.SchemaDiff.ColumnDiff;
import dev.recordferry.database.schema.SchemaDiff.TableConstraint;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Applies a {@link SchemaDiff} to one table, except for its foreign keys, before the rows are loaded. A change that the
 * existing rows do not allow goes to {@link DeferredChanges}.
 */
final class TableAlteration {
    static final SchemaDiff.Matching MATCHING =
            new SchemaDiff.Matching(Table::columnIgnoringCase, ConstraintDdl::sameName, Constraint::equals);

    private final ImportSession session;
    private final Sql sql;
    private final SchemaDiff diff;
    private final Table source;
    private final Table target;
    private final TargetTable table;
    private final TableAttributes attributes;
    private final List<Constraint> outdated;
    private final List<Constraint> missing;
    private final List<ColumnDiff> changing;
    private final DeferredChanges deferred;

    TableAlteration(ImportSession session, SchemaDiff diff) {
        this.session = session;
        this.diff = diff;
        this.source = diff.source();
        this.target = diff.target();
        this.sql = session.sql().about(source.name());
        this.table = session.tables().get(source.name());
        this.attributes = session.tables().attributes(source.name());
        this.deferred = new DeferredChanges(session, source, table);
        this.outdated = Stream.concat(
                        diff.droppedConstraints().stream()
                                .filter(not(TableConstraint::foreignKey))
                                .map(TableConstraint::constraint),
                        target.constraints().stream().filter(this::collationChanged))
                .distinct()
                .toList();
        this.missing = diff.withTarget(target.filterConstraints(not(outdated::contains))).addedConstraints().stream()
                .filter(not(TableConstraint::foreignKey))
                .map(TableConstraint::constraint)
                .toList();
        this.changing = diff.keptColumns().stream()
                .filter(column -> column.changed(TableDdl::definition))
                .toList();
    }

    /** Under another collation the existing rows may not be unique, so the index is rebuilt in a way that can be deferred. */
    private boolean collationChanged(Constraint index) {
        return index.unique()
                && ConstraintDdl.findByName(source, index).isPresent()
                && index.columns().stream()
                        .flatMap(name -> source.columnIgnoringCase(name).flatMap(diff::keptColumn).stream())
                        .anyMatch(column -> column.applied() != null && column.changed(Column::collation));
    }

    boolean changesAnything() {
        return !Stream.of(outdated, missing, changing, diff.droppedColumns(), diff.addedColumns())
                        .allMatch(List::isEmpty)
                || repartitions();
    }

    /** Whether a foreign key on these columns would block the changes. */
    boolean affects(List<String> columns) {
        return Stream.of(
                        changing.stream().map(column -> column.target().name()),
                        diff.droppedColumns().stream().map(Column::name),
                        outdated.stream().flatMap(constraint -> constraint.columns().stream()))
                .flatMap(names -> names)
                .anyMatch(columns::contains);
    }

    void prepare() {
        if (repartitions() && target.partitionBy() != null && source.partitionBy() == null) {
            alter(List.of("REMOVE PARTITIONING"));
        }
        List<String> clauses = new ArrayList<>();
        List<Constraint> staying =
                target.filterConstraints(not(outdated::contains)).constraints();
        alter(outdated.stream()
                .filter(check -> TableDdl.isInline(check, attributes))
                .map(check -> "MODIFY "
                        + TableDdl.definition(target.column(check.name()).orElseThrow(), attributes, staying))
                .toList());
        outdated.stream()
                .filter(constraint -> !TableDdl.isInline(constraint, attributes))
                .forEach(constraint -> clauses.add(ConstraintDdl.drop(constraint)));
        diff.droppedColumns().forEach(column -> clauses.add("DROP COLUMN " + Sql.quote(column.name())));

        String position = " FIRST";
        for (Column column : source.columns()) {
            ColumnDiff kept = diff.keptColumn(column).orElse(null);
            String add = "ADD " + TableDdl.definition(column, attributes, staying) + position;
            if (kept == null) {
                clauses.add(add);
            } else if (changing.contains(kept)) {
                String name = Sql.quote(kept.target().name());
                // The server cannot change a column from or to VIRTUAL.
                if (isVirtual(kept.target()) == isVirtual(column)) {
                    Column interim = interimColumn(kept.target(), column);
                    clauses.add("CHANGE " + name + " "
                            + TableDdl.definition(interim, kept.target().name(), attributes, staying));
                } else {
                    clauses.addAll(List.of("DROP COLUMN " + name, add));
                }
            }
            position = " AFTER " + Sql.quote(column.name());
        }

        List<Constraint> plain = missing.stream()
                .filter(constraint -> !ConstraintDdl.isFullText(constraint))
                .toList();
        missing.stream().filter(ConstraintDdl::isFullText).forEach(deferred::add);
        List<String> withConstraints = new ArrayList<>(clauses);
        plain.stream().flatMap(this::addClauses).forEach(withConstraints::add);
        if (tryAlter(withConstraints).isPresent()) {
            for (Constraint constraint : plain) {
                if (constraint.kind() == Constraint.Kind.INDEX) {
                    clauses.add(ConstraintDdl.add(constraint));
                    continue;
                }
                deferred.add(constraint);
                if (constraint.unique() && existingInterimIndex(constraint).isEmpty()) {
                    clauses.add(ConstraintDdl.add(DeferredChanges.interimIndex(constraint)));
                }
            }
            alter(clauses);
        }
        if (repartitions()
                && source.partitionBy() != null
                && tryAlter(List.of("PARTITION BY " + source.partitionBy())).isPresent()) {
            deferred.addPartitioning();
            if (target.partitionBy() != null) {
                alter(List.of("REMOVE PARTITIONING"));
            }
        }
    }

    /** What {@link #prepare} has left for later. */
    DeferredChanges deferred() {
        return deferred;
    }

    private Stream<String> addClauses(Constraint constraint) {
        Optional<Constraint> leftOver = constraint.unique() ? existingInterimIndex(constraint) : Optional.empty();
        return Stream.concat(leftOver.map(ConstraintDdl::drop).stream(), Stream.of(ConstraintDdl.add(constraint)));
    }

    private Optional<Constraint> existingInterimIndex(Constraint unique) {
        return ConstraintDdl.findByName(target, DeferredChanges.interimIndex(unique));
    }

    /** The source's column, less a type or NOT NULL that existing rows forbid. The server would silently round. */
    private Column interimColumn(Column current, Column column) {
        ColumnChangeCheck check =
                new ColumnChangeCheck(sql, session.temps(), table, new MySqlViolations(sql), List.of());
        boolean lossy = check.findLossyValues(current, column);
        if (!lossy && !(current.nullable() && check.findNulls(current.name(), column))) {
            return column;
        }
        deferred.add(column);
        TypeChange change = new TypeChange(current, column);
        Optional<Column> common = lossy ? CommonType.of(current, column) : Optional.empty();
        if (common.isPresent()) {
            return common.get();
        }
        Optional<DataType> interimType = change.interimType().filter(type -> lossy && !isConstrained(current, column));
        if (interimType.isPresent()) {
            if (change.fromFloat()) {
                // The server would write only six digits of a FLOAT as text.
                alter(List.of("MODIFY " + Sql.quote(current.name()) + " double NULL"));
            }
            return Column.of(column.name(), interimType.get());
        }
        Column typed = lossy ? current : column;
        return new Column(
                column.name(),
                0,
                typed.type(),
                current.nullable() || column.nullable(),
                typed.collation(),
                typed.defaultValue(),
                null,
                List.of(),
                current.identity(),
                null,
                false);
    }

    /** An index cannot cover a LONGTEXT, and a check or a generated column would treat its values differently. */
    private boolean isConstrained(Column current, Column column) {
        return Stream.concat(
                                source.constraints().stream().map(Constraint::columns),
                                source.columns().stream().map(Column::inputs))
                        .anyMatch(names -> names.contains(column.name()))
                || target.withoutForeignKeys().constraints().stream()
                        .anyMatch(constraint -> !outdated.contains(constraint)
                                && constraint.columns().contains(current.name()));
    }

    private boolean repartitions() {
        return !Objects.equals(diff.applied().partitionBy(), source.partitionBy())
                && !Objects.equals(target.partitionBy(), source.partitionBy());
    }

    private static boolean isVirtual(Column column) {
        return column.generated() != null && column.generated().endsWith("VIRTUAL");
    }

    private Optional<Sql.Failed> tryAlter(List<String> clauses) {
        return clauses.isEmpty() ? Optional.empty() : sql.tryInAutoCommit(TableDdl.alter(table, clauses));
    }

    private void alter(List<String> clauses) {
        tryAlter(clauses).ifPresent(failed -> {
            throw new FerryException(
                    Problem.of("Cannot alter the target's table " + source.name() + " to match the source's")
                            .details(Connections.serverMessage(failed.reason()))
                            .remedy("Remove the cause or change the table by hand, and import again."),
                    failed);
        });
    }
}
