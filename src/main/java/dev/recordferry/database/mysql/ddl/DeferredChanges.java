package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The changes to one table that its existing rows did not allow, and full-text indexes. They are validated after the new
 * rows are in, and made after the commit.
 */
public final class DeferredChanges {
    private static final String INTERIM_INDEX = "recordferry_";

    private final ImportSession session;
    private final Table source;
    private final TargetTable table;
    private final List<Column> deferredColumns = new ArrayList<>();
    private final List<Constraint> deferredConstraints = new ArrayList<>();
    private boolean partitioningDeferred;

    DeferredChanges(ImportSession session, Table source, TargetTable table) {
        this.session = session;
        this.source = source;
        this.table = table;
    }

    void add(Column column) {
        deferredColumns.add(column);
    }

    void add(Constraint constraint) {
        deferredConstraints.add(constraint);
    }

    void addPartitioning() {
        partitioningDeferred = true;
    }

    /** Validates the rows against the deferred changes, and queues those for after the commit. */
    void complete(PostCommitDdl postCommit) {
        TargetTable current = session.tables().get(source.name());
        ColumnChangeCheck check = new ColumnChangeCheck(
                session.sql().about(source.name()), session.temps(), current, session.violations(), source.key());
        List<String> clauses = new ArrayList<>();
        for (Column column : deferredColumns) {
            Column interim = current.table().columnIgnoringCase(column.name()).orElseThrow();
            check.findLossyValues(interim, column);
            if (interim.type().holds(DataType.Kind.BINARY) && column.type().holds(DataType.Kind.JSON)) {
                // MySQL does not convert bytes to JSON directly.
                postCommit.add(TableDdl.alter(table, List.of("MODIFY " + TableDdl.unconstrained(column))));
            }

            check.findNulls(column.name(), column);
            clauses.add("MODIFY "
                    + TableDdl.definition(
                            column,
                            session.tables().attributes(source.name()),
                            current.table().constraints()));
        }
        for (Constraint constraint : deferredConstraints) {
            ConstraintDdl.findViolations(session.violations(), current, constraint, source.keyColumns());
            if (constraint.unique()) {
                clauses.add(ConstraintDdl.drop(interimIndex(constraint)));
            }
            if (!ConstraintDdl.isFullText(constraint)) {
                clauses.add(ConstraintDdl.add(constraint));
            }
        }
        if (!clauses.isEmpty()) {
            postCommit.add(TableDdl.alter(table, clauses));
        }
        List<Constraint> fullText =
                deferredConstraints.stream().filter(ConstraintDdl::isFullText).toList();
        ConstraintDdl.add(table.stored(), fullText).forEach(postCommit::add);
        if (partitioningDeferred) {
            postCommit.add(TableDdl.alter(table, List.of("PARTITION BY " + source.partitionBy())));
        }
    }

    /** The table as it will be once the deferred changes are made. */
    Table afterCommit(Table current) {
        List<Column> columns = current.columns().stream()
                .map(column -> deferredColumns.stream()
                        .filter(each -> each.name().equals(column.name()))
                        .findFirst()
                        .orElse(column))
                .toList();
        return current.withColumns(columns)
                .withConstraints(Stream.concat(current.constraints().stream(), deferredConstraints.stream())
                        .distinct()
                        .toList());
    }

    /** A non-unique index, for finding rows while the unique one is deferred. */
    static Constraint interimIndex(Constraint unique) {
        String name = INTERIM_INDEX + Identifiers.digest(unique.name());
        String key = unique.withoutOverlaps()
                ? "KEY (" + Sql.quote(unique.columns()) + ")"
                : unique.definition().substring(unique.definition().indexOf("KEY "));
        return new Constraint(name, Constraint.Kind.INDEX, unique.columns(), unique.plain(), key, null, List.of());
    }

    /** Whether the table is waiting for a unique index on these columns, which its existing rows did not allow. */
    public static boolean awaitsUnique(Table table, List<String> columns) {
        return table.constraints().stream()
                .anyMatch(index -> index.name().startsWith(INTERIM_INDEX)
                        && index.columns().equals(columns));
    }
}
