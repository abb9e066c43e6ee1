package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.PostgresDatabase;
import dev.recordferry.database.postgres.apply.ViolationCollector;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a target's definitions, and makes them follow the source's. */
public final class PostgresSchema implements TargetSchema {
    private final Connections connections;
    private final Sql sql;
    private final NewTables newTables;
    private final SuspendedForeignKeys suspended;

    public PostgresSchema(Connections connections, Sql sql, NewTables newTables) {
        this.connections = connections;
        this.sql = sql;
        this.newTables = newTables;
        this.suspended = new SuspendedForeignKeys(sql);
    }

    @Override
    public String engine() {
        return PostgresDatabase.ENGINE;
    }

    @Override
    public List<Table> tables() {
        Relations relations = Relations.read(sql);
        return new TableCatalog(sql, relations).read(relations.tables());
    }

    @Override
    public TableName nameFor(TableName source, String sourceEngine) {
        return !sourceEngine.equals(engine()) && source.inDefaultSchema()
                ? new TableName("public", source.name())
                : source;
    }

    @Override
    public DdlTranslator translator() {
        return new PostgresTranslator();
    }

    @Override
    public boolean prepare(Change change, Report report) {
        TableDdl tableDdl = new TableDdl(sql, change.source(), report);
        List<Table> toCreate = parentsFirst(change, change.create());
        TypeDdl types = new TypeDdl(sql, change, report);
        if (change.dryRun()) {
            if (types.addsLabels()) {
                report.line("Enum types need new labels, which cannot be used before they are committed.");
                return false;
            }
            types.create(sql::tryStatement);
            types.alter();
        } else {
            // A new enum label is of no use in the transaction that adds it, and other connections need the types too.
            try (Sql outside = connections.open(connections::failed)) {
                outside.run("SET lock_timeout = '2min'");
                newTables.aside().dropLeftovers(outside);
                types.create(outside::tryInAutoCommit);
                if (!types.alter()) {
                    newTables
                            .aside()
                            .begin(
                                    outside,
                                    bulk(change, toCreate),
                                    change.jobs(),
                                    new TableDdl(sql, change.source(), line -> {})::finishColumns);
                }
            }
        }
        follow(change, tableDdl, report);
        for (Table table : toCreate) {
            tableDdl.create(table);
            newTables.created(table.name());
        }
        return true;
    }

    private static Map<Table, Long> bulk(Change change, List<Table> toCreate) {
        Set<TableName> parents = change.source().tables().stream()
                .flatMap(table -> table.parents().stream())
                .collect(toSet());
        return toCreate.stream()
                .filter(table -> change.bulkRows().containsKey(table.name())
                        && table.partitionBy() == null
                        && table.parents().isEmpty()
                        && !parents.contains(table.name()))
                .collect(toMap(table -> table, table -> change.bulkRows().get(table.name())));
    }

    private void follow(Change change, TableDdl tableDdl, Report report) {
        Map<TableName, Table> applied = change.follow().stream().collect(toMap(Table::name, table -> table));
        List<Table> changed = parentsFirst(change, applied.keySet()).stream()
                .filter(table -> !table.equals(applied.get(table.name())))
                .toList();
        ConstraintDdl constraints = new ConstraintDdl(sql, report);
        // First, so that a constraint that only reads differently for a rename is seen to be as it should.
        changed.forEach(
                wanted -> tableDdl.rename(requireNonNull(applied.get(wanted.name())), wanted, actual(wanted.name())));
        changed.forEach(wanted -> constraints.dropOutdatedReferences(
                requireNonNull(applied.get(wanted.name())), wanted, actual(wanted.name())));
        for (Table wanted : changed) {
            Table before = requireNonNull(applied.get(wanted.name()));
            TableName name = wanted.name();
            constraints.dropOutdated(
                    before,
                    wanted,
                    actual(name),
                    columns -> suspend(key -> key.parent().equals(name)
                            && Set.copyOf(key.referenced()).equals(Set.copyOf(columns))));
            tableDdl.follow(
                    before,
                    wanted,
                    actual(name),
                    column -> suspend(key -> (key.parent().equals(name)
                                    && key.referenced().contains(column))
                            || (key.child().equals(name) && key.columns().contains(column))));
            PartitionDdl partitions = new PartitionDdl(sql, before, wanted, actual(name), report);
            if (partitions.movesRows()) {
                suspend(key -> key.parent().equals(name));
            }
            partitions.follow(newTables::displaced);
            report.line("The definition of " + wanted.name()
                    + " follows the source's, so readers of it wait until the commit.");
        }
    }

    private void suspend(Predicate<ForeignKey> inTheWay) {
        suspended.drop(ForeignKey.all(sql, Relations.read(sql)).stream()
                .filter(inTheWay)
                .toList());
    }

    @Override
    public void complete(Change change, Report report) {
        Set<TableName> names = new HashSet<>(change.create());
        change.follow().forEach(table -> names.add(table.name()));
        List<Table> wanted = parentsFirst(change, names);
        Map<TableName, Table> applied = change.follow().stream().collect(toMap(Table::name, table -> table));
        Map<TableName, Table> actual = tables().stream().collect(toMap(Table::name, table -> table));
        ViolationCollector blockers = new ViolationCollector(sql);
        TableDdl tableDdl = new TableDdl(sql, change.source(), report);
        ConstraintDdl constraints = new ConstraintDdl(sql, report);
        for (Table table : wanted) {
            tableDdl.complete(applied.get(table.name()), table, requireNonNull(actual.get(table.name())));
            constraints.addMissing(table, requireNonNull(actual.get(table.name())), blockers);
        }
        Relations relations = Relations.read(sql);
        for (Table table : wanted) {
            constraints.addMissingReferences(
                    table, requireNonNull(actual.get(table.name())), relations, newTables.aside()::isFrozen, blockers);
        }
        blockers.throwIfAny(null);
        suspended.restore(blockers, report);
        blockers.throwIfAny(null);
    }

    /** But for those that are NOT VALID, which rows of the source may break. */
    @Override
    public void completeEarly(Change change) {
        List<Table> tables = change.source().tables().stream()
                .map(table -> table.withConstraints(table.constraints().stream()
                        .filter(constraint -> !ConstraintDdl.notValid(constraint))
                        .toList()))
                .toList();
        complete(
                new Change(
                        change.source().withTables(tables),
                        change.create(),
                        change.follow(),
                        change.bulkRows(),
                        change.dryRun(),
                        change.jobs()),
                line -> {});
    }

    private Table actual(TableName name) {
        Relations relations = Relations.read(sql);
        return new TableCatalog(sql, relations)
                .read(List.of(relations.get(name)))
                .get(0);
    }

    /** An heir after those it inherits from, and a table whose column is another's row type after the plain ones. */
    private static List<Table> parentsFirst(Change change, Set<TableName> names) {
        Map<TableName, Integer> depth = change.source().listings().stream()
                .collect(toMap(TableListing::name, table -> table.ancestors().size()));
        return change.source().tables().stream()
                .filter(table -> names.contains(table.name()))
                .sorted(Comparator.comparing((Table table) -> depth.get(table.name()))
                        .thenComparing(table -> table.columns().stream()
                                .anyMatch(column -> column.type().kind() == DataType.Kind.OTHER
                                        && column.type().sql().contains("."))))
                .toList();
    }
}
