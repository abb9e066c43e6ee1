package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.MySqlTarget;
import dev.recordferry.database.mysql.apply.ImportSession;
import dev.recordferry.database.mysql.apply.TargetTable;
import dev.recordferry.database.mysql.apply.TempTables;
import dev.recordferry.database.mysql.apply.ViolationCollector;
import dev.recordferry.database.mysql.apply.ViolationCollector.Reason;
import dev.recordferry.database.mysql.catalog.DataTypes;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes one table follow the source's, but for its foreign keys. Each step is worked out from what the table is now, so
 * all of it is safe to repeat. What the old rows do not allow yet is checked after the new ones, and done after the
 * commit.
 */
public final class TableAlteration {
    private static final String STAND_IN = "recordferry_";

    private final ImportSession bench;
    private final Sql sql;
    private final Table applied;
    private final Table wanted;
    private final Table actual;
    private final TargetTable place;
    private final List<Constraint> outdated;
    private final List<Constraint> missing;
    private final Map<String, Column> changing = new LinkedHashMap<>();
    private final List<Column> dropped;
    private final List<Column> waitingColumns = new ArrayList<>();
    private final List<Constraint> waiting = new ArrayList<>();
    private boolean partitionsWait;

    /** @param applied the source's definition as it was last followed */
    TableAlteration(ImportSession bench, Table applied, Table wanted) {
        this.bench = bench;
        this.sql = bench.sql();
        this.applied = applied;
        this.wanted = wanted;
        this.place = bench.tables().place(wanted.name());
        this.actual = place.table();
        this.outdated = Stream.concat(
                        outdated(applied, wanted, actual),
                        actual.constraints().stream().filter(this::recollated))
                .distinct()
                .filter(constraint -> constraint.kind() != Constraint.Kind.FOREIGN_KEY)
                .toList();
        this.missing = wanted.withoutForeignKeys().constraints().stream()
                .filter(constraint -> ConstraintDdl.namesake(actual, constraint)
                        .map(outdated::contains)
                        .orElse(true))
                .toList();
        for (Column column : wanted.columns()) {
            Optional<Column> before = formerly(column);
            actual.columnLike(column.name())
                    .or(() -> before.flatMap(old -> actual.columnLike(old.name())))
                    .filter(now -> before.isEmpty() || !sameDefinition(before.get(), column))
                    .filter(now -> !sameDefinition(now, column))
                    .ifPresent(now -> changing.put(column.name(), now));
        }
        this.dropped = applied.columns().stream()
                .filter(old -> wanted.columnLike(old.name()).isEmpty())
                .flatMap(old -> actual.columnLike(old.name()).stream())
                .filter(now -> !changing.containsValue(now))
                .toList();
    }

    /** Under another collation the old rows may not be unique, so the index must be able to wait. */
    private boolean recollated(Constraint index) {
        return index.unique()
                && ConstraintDdl.namesake(wanted, index).isPresent()
                && index.columns().stream()
                        .flatMap(name -> wanted.columnLike(name).stream())
                        .anyMatch(column -> Stream.of(applied, actual)
                                .allMatch(table -> table.columnLike(column.name())
                                        .filter(old -> !Objects.equals(old.collation(), column.collation()))
                                        .isPresent()));
    }

    /** The table's constraints that came from the source, which no longer has them so. */
    static Stream<Constraint> outdated(Table applied, Table wanted, Table actual) {
        return applied.constraints().stream()
                .filter(constraint -> !wanted.constraints().contains(constraint))
                .flatMap(constraint -> ConstraintDdl.namesake(actual, constraint).stream())
                .filter(constraint -> !wanted.constraints().contains(constraint));
    }

    /** Whether the table is to get a unique index on these columns, which its old rows did not allow. */
    public static boolean awaitsUnique(Table table, List<String> columns) {
        return table.constraints().stream()
                .anyMatch(index ->
                        index.name().startsWith(STAND_IN) && index.columns().equals(columns));
    }

    boolean changesAnything() {
        return !(outdated.isEmpty() && missing.isEmpty() && changing.isEmpty() && dropped.isEmpty())
                || wanted.columns().stream().anyMatch(this::isNew)
                || repartitions();
    }

    /** Whether a foreign key on these columns would stand in the way. */
    boolean disturbs(List<String> columns) {
        return Stream.of(
                        changing.values().stream().map(Column::name),
                        dropped.stream().map(Column::name),
                        outdated.stream().flatMap(constraint -> constraint.columns().stream()))
                .flatMap(names -> names)
                .anyMatch(columns::contains);
    }

    void prepare() {
        if (repartitions() && actual.partitionBy() != null && wanted.partitionBy() == null) {
            alter(List.of("REMOVE PARTITIONING")).ifPresent(this::giveUp);
        }
        List<String> clauses = new ArrayList<>();
        outdated.forEach(constraint -> clauses.add(ConstraintDdl.drop(constraint)));
        dropped.forEach(column -> clauses.add("DROP COLUMN " + Sql.quote(column.name())));
        String position = " FIRST";
        for (Column column : wanted.columns()) {
            Column now = changing.get(column.name());
            if (now != null && isVirtual(now) == isVirtual(column)) {
                clauses.add("CHANGE " + Sql.quote(now.name()) + " " + ColumnDdl.definition(forNow(now, column)));
            } else if (now != null || isNew(column)) {
                Optional.ofNullable(now).ifPresent(old -> clauses.add("DROP COLUMN " + Sql.quote(old.name())));
                clauses.add("ADD " + ColumnDdl.definition(column) + position);
            }
            position = " AFTER " + Sql.quote(column.name());
        }
        List<Constraint> plain = missing.stream()
                .filter(constraint -> !ConstraintDdl.isFullText(constraint))
                .toList();
        missing.stream().filter(ConstraintDdl::isFullText).forEach(waiting::add);
        Optional<Sql.Failed> failed =
                alter(Stream.concat(clauses.stream(), plain.stream().flatMap(this::adding))
                        .toList());
        if (failed.isPresent()) {
            for (Constraint constraint : plain) {
                if (constraint.kind() == Constraint.Kind.INDEX) {
                    clauses.add(ConstraintDdl.add(constraint));
                    continue;
                }
                waiting.add(constraint);
                if (constraint.unique()
                        && ConstraintDdl.namesake(actual, standIn(constraint)).isEmpty()) {
                    clauses.add(ConstraintDdl.add(standIn(constraint)));
                }
            }
            alter(clauses).ifPresent(this::giveUp);
        }
        if (repartitions() && wanted.partitionBy() != null) {
            partitionsWait =
                    alter(List.of("PARTITION BY " + wanted.partitionBy())).isPresent();
            if (partitionsWait && actual.partitionBy() != null) {
                alter(List.of("REMOVE PARTITIONING")).ifPresent(this::giveUp);
            }
        }
    }

    /** Holds the rows against what has waited, and plans it. */
    void complete(PostCommitDdl unfinished) {
        TargetTable now = bench.tables().place(wanted.name());
        List<String> clauses = new ArrayList<>();
        for (Column column : waitingColumns) {
            findMisfits(
                    bench.blockers(), now, now.table().columnLike(column.name()).orElseThrow(), column, wanted.key());
            findNulls(bench.blockers(), now, column.name(), column, wanted.key());
            clauses.add("MODIFY " + ColumnDdl.definition(column));
        }
        for (Constraint constraint : waiting) {
            ConstraintDdl.findBreaches(bench.blockers(), now, constraint, wanted.keyColumns());
            if (constraint.unique()) {
                clauses.add(ConstraintDdl.drop(standIn(constraint)));
            }
            if (!ConstraintDdl.isFullText(constraint)) {
                clauses.add(ConstraintDdl.add(constraint));
            }
        }
        if (!clauses.isEmpty()) {
            unfinished.add(statement(clauses));
        }
        ConstraintDdl.add(
                        place.stored(),
                        waiting.stream().filter(ConstraintDdl::isFullText).toList())
                .forEach(unfinished::add);
        if (partitionsWait) {
            unfinished.add(statement(List.of("PARTITION BY " + wanted.partitionBy())));
        }
    }

    private Stream<String> adding(Constraint constraint) {
        Optional<Constraint> leftOver =
                constraint.unique() ? ConstraintDdl.namesake(actual, standIn(constraint)) : Optional.empty();
        return Stream.concat(leftOver.map(ConstraintDdl::drop).stream(), Stream.of(ConstraintDdl.add(constraint)));
    }

    /** A plain index, by which rows are found while a unique one has to wait. */
    private static Constraint standIn(Constraint unique) {
        return new Constraint(
                STAND_IN + MySqlTarget.digest(unique.name()),
                Constraint.Kind.INDEX,
                unique.columns(),
                unique.plain(),
                unique.definition().substring(unique.definition().indexOf("KEY ")),
                null,
                List.of());
    }

    /** As much of the wanted column as the present rows allow. The server would round them without a word. */
    private Column forNow(Column now, Column column) {
        ViolationCollector found = new ViolationCollector(sql);
        boolean misfits = findMisfits(found, place, now, column, List.of());
        if (!misfits && !(now.nullable() && findNulls(found, place, now.name(), column, List.of()))) {
            return column;
        }
        waitingColumns.add(column);
        Column typed = misfits ? now : column;
        return new Column(
                column.name(),
                0,
                typed.type(),
                now.nullable() || column.nullable(),
                typed.collation(),
                typed.defaultValue(),
                null,
                List.of(),
                now.identity(),
                null,
                false);
    }

    private boolean findMisfits(
            ViolationCollector blockers, TargetTable table, Column now, Column column, List<String> key) {
        if (column.generated() != null || ColumnDdl.declaredType(now).equals(ColumnDdl.declaredType(column))) {
            return false;
        }
        // Two long VARCHARs would not fit in one row.
        Column old = DataTypes.name(now.type()).equals("varchar")
                ? Column.of(
                        now.name(),
                        DataTypes.of("longtext CHARACTER SET "
                                + DataTypes.characterSet(now.type()).orElse("utf8mb4")))
                : now;
        List<Column> columns = new ArrayList<>(List.of(old, column));
        columns.addAll(table.columns(key));
        List<String> names = new ArrayList<>(List.of(now.name(), now.name()));
        names.addAll(key);
        TempTables.Temp both = bench.temps().create(columns, 0);
        sql.run("INSERT IGNORE INTO " + both.name() + " SELECT " + Sql.quote(names) + " FROM " + table.from());
        String same = RowConditions.isText(now) || RowConditions.isText(column) || isLabelled(now) || isLabelled(column)
                ? asBytes(now, both.field(0)) + " <=> " + asBytes(column, both.field(1))
                : both.field(0) + " <=> "
                        + (DataTypes.name(now.type()).equals("float") ? "CAST(%s AS FLOAT)" : "%s")
                                .formatted(both.field(1));
        if (column.type().holds(DataType.Kind.JSON)) {
            same += " AND JSON_VALID(" + both.field(1) + ") IS NOT FALSE";
        }
        boolean any = blockers.find(
                new Reason(
                        Violation.Kind.VALUE,
                        table.name(),
                        List.of(column.name()),
                        column.type().sql()),
                table.columns(key),
                both.fields(2, key.size()),
                both.name() + " WHERE NOT (" + same + ")");
        bench.temps().drop(both.name());
        return any;
    }

    private static boolean findNulls(
            ViolationCollector blockers, TargetTable table, String name, Column column, List<String> key) {
        return !column.nullable()
                && column.generated() == null
                && blockers.find(
                        new Reason(Violation.Kind.NULL, table.name(), List.of(column.name()), ""),
                        table.columns(key),
                        table.fields(key),
                        table.from() + " WHERE " + table.field(name) + " <=> NULL");
    }

    private static String asBytes(Column column, String field) {
        return (column.type().holds(DataType.Kind.BINARY) ? "%s" : "CAST(CONVERT(%s USING utf8mb4) AS BINARY)")
                .formatted(field);
    }

    /**
     * What a column was in the definition that was last followed. Where the source does not number its columns, one
     * that has taken the very place and type of one that is gone counts as renamed.
     */
    private Optional<Column> formerly(Column column) {
        int position = wanted.columns().indexOf(column);
        return applied.columnLike(column.name())
                .or(() -> applied.columns().stream()
                        .filter(old -> wanted.columnLike(old.name()).isEmpty())
                        .filter(old -> column.number() == 0
                                ? applied.columns().indexOf(old) == position
                                        && old.type().equals(column.type())
                                : old.number() == column.number())
                        .findFirst());
    }

    private boolean isNew(Column column) {
        return actual.columnLike(column.name()).isEmpty() && !changing.containsKey(column.name());
    }

    private boolean repartitions() {
        return !Objects.equals(applied.partitionBy(), wanted.partitionBy())
                && !Objects.equals(actual.partitionBy(), wanted.partitionBy());
    }

    private static boolean sameDefinition(Column one, Column other) {
        return ColumnDdl.definition(one).equals(ColumnDdl.definition(other));
    }

    private static boolean isVirtual(Column column) {
        return column.generated() != null && column.generated().endsWith("VIRTUAL");
    }

    private static boolean isLabelled(Column column) {
        return Set.of("enum", "set").contains(DataTypes.name(column.type()));
    }

    private Optional<Sql.Failed> alter(List<String> clauses) {
        return clauses.isEmpty() ? Optional.empty() : sql.tryInAutoCommit(statement(clauses));
    }

    private String statement(List<String> clauses) {
        return "ALTER TABLE " + place.stored() + " " + String.join(", ", clauses);
    }

    private void giveUp(Sql.Failed failed) {
        throw new FerryException(
                "The target's " + wanted.name() + " cannot follow the source's definition: "
                        + Connections.said(failed.reason())
                        + ". Remove the cause or change the table by hand, and import again.",
                failed);
    }
}
