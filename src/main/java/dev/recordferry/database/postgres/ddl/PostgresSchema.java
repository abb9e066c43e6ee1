package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TargetObjects;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.objectddl.ObjectSync;
import dev.recordferry.database.postgres.objectddl.OldCopies;
import dev.recordferry.database.postgres.objectddl.PostgresObjects;
import dev.recordferry.database.postgres.types.TypeSync;
import dev.recordferry.database.schema.TableDrops;
import dev.recordferry.database.write.Fills;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedObject;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.runtime.Report;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a target's definitions, and creates and alters its tables like the source's, in the import's transaction. */
public final class PostgresSchema implements TargetSchema {
    private final Connections connections;
    private final Sql sql;
    private final NewTables newTables;
    private final SuspendedForeignKeys suspended;
    private final TargetObjects targetObjects;
    private Runnable beforeTables = () -> {};
    private @Nullable ObjectSync objectSync;
    private @Nullable TypeSync typeSync;

    public PostgresSchema(Connections connections, Sql sql, NewTables newTables) {
        this.connections = connections;
        this.sql = sql;
        this.newTables = newTables;
        this.suspended = new SuspendedForeignKeys(sql);
        this.targetObjects = new PostgresObjects(sql, this::applied);
    }

    @Override
    public String engine() {
        return Connections.ENGINE;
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
    public String identifier(String name) {
        return sql.text("SELECT quote_ident(?)", name);
    }

    /** Preparing an INSERT checks the expression's type too, and needs no privilege. */
    @Override
    public void checkFills(TableMapping mapping) {
        for (TableMapping.Fill fill : mapping.fills()) {
            String prepare = """
                    PREPARE recordferry_fill AS INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE
                    SELECT %s FROM %s WHERE %3$s IS NULL;
                    DEALLOCATE recordferry_fill""".formatted(
                            Sql.quote(mapping.target().name()),
                            Sql.quote(fill.column().name()),
                            fill.sql(),
                            Fills.noRows(mapping));
            Fills.run(sql, fill, prepare);
        }
    }

    @Override
    public Set<TableName> emptyUnloggedTables() {
        String query = """
                SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind = 'r' AND relpersistence = 'u' AND pg_relation_size(c.oid) = 0""";
        return Set.copyOf(sql.list(query, row -> Relations.name(row, 1)));
    }

    /** Recovery discards the server's statistics, so a crash shows in the time at which they were reset. */
    @Override
    public Set<TableName> unloggedTablesIfCrashedSince(Instant time) {
        String query = """
                SELECT nspname, root.relname FROM pg_class c
                JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
                JOIN pg_namespace n ON n.oid = root.relnamespace
                WHERE c.relkind = 'r' AND c.relpersistence = 'u'
                  AND (SELECT stats_reset FROM pg_stat_archiver) > %s::timestamptz""".formatted(Sql.literal(time.toString()));
        return Set.copyOf(sql.list(query, row -> Relations.name(row, 1)));
    }

    @Override
    public DdlTranslator translator() {
        return new PostgresTranslator();
    }

    @Override
    public TargetObjects objects() {
        return targetObjects;
    }

    private List<AppliedObject> applied() {
        return typeSync == null || objectSync == null
                ? List.of()
                : Stream.concat(typeSync.applied().stream(), objectSync.applied().stream())
                        .toList();
    }

    @Override
    public boolean altersTypes(Change change) {
        return new TypeSync(sql, change, ids -> {}, line -> {}).altersAny();
    }

    @Override
    public void beforeTables(Runnable step) {
        beforeTables = step;
    }

    @Override
    public boolean prepare(Change change, Report report) {
        TypeSync types =
                new TypeSync(sql, change, ids -> requireNonNull(objectSync).setAside(ids), report);
        typeSync = types;
        if (change.dryRun() && types.addsLabels()) {
            report.line("Enum types need new labels, which cannot be used before they are committed.");
            return false;
        }
        TableChanges tables = new TableChanges(sql, change, newTables, suspended, report);
        Map<Table, Long> bulkRows = change.dryRun() ? Map.of() : bulkRows(change, tables.toCreate());
        boolean bulk = !bulkRows.isEmpty() && !types.altersAny();
        if (!change.dryRun()) {
            try (Sql outside = openOutside()) {
                newTables.shadowTables().dropLeftovers(outside);
                types.addLabels(outside);
                if (bulk) {
                    types.createOutside(outside);
                }
            }
        }
        tables.renameColumns();
        // Types, routines and tables need each other, so types and routines get several turns.
        types.create();
        ObjectSync objects = new ObjectSync(sql, types.afterRenames(), report);
        objectSync = objects;
        if (!change.drop().isEmpty()) {
            dropTables(change.drop(), objects);
        }
        objects.createRoutines(tables.unfinished());
        beforeTables.run();
        types.create();
        types.alter();
        objects.createRoutines(tables.unfinished());
        // Other connections would compute values and index entries with the old routines. A table whose row type is
        // in use cannot be replaced by its shadow.
        if (bulk && !objects.replacedAny() && tables.hasAllTypes()) {
            try (Sql outside = openOutside()) {
                TableDdl silent = new TableDdl(sql, change.source(), line -> {});
                newTables.shadowTables().begin(outside, bulkRows, change.jobs(), silent::addDefaultsAndIdentities);
            }
        }
        try {
            tables.alter(objects::setAside);
            new OldCopies(sql, report).freeNames(change.source(), change.departed());
            tables.create(unfinished -> {
                types.create();
                objects.createRoutines(unfinished);
                types.create();
            });
            types.create();
        } finally {
            // If a table fails for lack of a type, this says why.
            types.reportMissing();
        }
        return true;
    }

    private void dropTables(Set<TableName> names, ObjectSync objects) {
        List<Table> all = tables();
        objects.setAside(all.stream()
                .filter(table -> names.contains(table.name()))
                .flatMap(table -> Stream.concat(
                        Stream.of(table.name()), table.partitions().stream().map(Partition::name)))
                .map(name -> ObjectId.of(ObjectId.TABLE, name))
                .toList());
        new TableDrops(sql, Sql::quote, "DROP CONSTRAINT").drop(names, all);
    }

    private Sql openOutside() {
        Sql outside = connections.open();
        return outside.closeOnFailure(() -> {
            outside.run("SET lock_timeout = '2min'");
            return outside;
        });
    }

    private static Map<Table, Long> bulkRows(Change change, List<Table> toCreate) {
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

    @Override
    public void complete(Change change, Report report) {
        ObjectSync objects = requireNonNull(objectSync);
        TypeSync types = requireNonNull(typeSync);
        types.complete();
        objects.createRoutinesOnTables();
        types.tighten();
        TableChanges changes = new TableChanges(sql, change, newTables, suspended, report);
        changes.repairGeneratedColumns(objects::setAside);
        changes.complete(tables());
        objects.complete();
        types.finish();
        objects.finish(report);
    }

    /** Leaves out NOT VALID constraints, which the source's rows may violate. */
    @Override
    public void completeEarly(Change change) {
        List<Table> tables = change.source().tables().stream()
                .map(table -> table.filterConstraints(not(ConstraintDdl::notValid)))
                .toList();
        Catalog valid = change.source().withTables(tables);
        complete(
                new Change(
                        valid,
                        change.create(),
                        change.follow(),
                        change.bulkRows(),
                        change.dryRun(),
                        change.jobs(),
                        change.appliedObjects(),
                        change.departed(),
                        change.drop()),
                line -> {});
    }
}
