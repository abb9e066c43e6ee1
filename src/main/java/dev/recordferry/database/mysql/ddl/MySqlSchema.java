package dev.recordferry.database.mysql.ddl;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TargetObjects;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.objects.MySqlObjects;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.database.schema.SchemaDiff;
import dev.recordferry.database.schema.SchemaDiff.TableConstraint;
import dev.recordferry.database.schema.TableDrops;
import dev.recordferry.database.write.Fills;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads a target's definitions, and creates and alters its tables to match the source's. DDL commits implicitly, so it
 * runs before the rows or, through {@link PostCommitDdl}, after their commit.
 */
public final class MySqlSchema implements TargetSchema {
    private final ImportSession session;
    private final Sql sql;
    private final TargetTables tables;
    private final ShadowTableLoader shadowTables;
    private final PostCommitDdl postCommit;
    private final DdlJournal journal;
    private final SequenceDefaults sequenceDefaults;
    private final MySqlObjects objects;
    private final TableAttributeDdl attributes;
    private final TargetObjects allObjects;
    private final boolean lowerCaseNames;
    private final Map<TableName, TableAlteration> alterations = new TreeMap<>();
    private final PendingForeignKeys pendingForeignKeys;

    private boolean completed;

    public MySqlSchema(
            ImportSession session, ShadowTableLoader shadowTables, PostCommitDdl postCommit, DdlJournal journal) {
        this.journal = journal;
        this.session = session;
        this.sql = session.sql();
        this.tables = session.tables();
        this.shadowTables = shadowTables;
        this.postCommit = postCommit;
        this.pendingForeignKeys = new PendingForeignKeys(session, shadowTables, alterations::containsKey);
        this.sequenceDefaults = new SequenceDefaults(sql);
        this.objects = new MySqlObjects(sql, journal);
        this.attributes = new TableAttributeDdl(session);
        this.allObjects = new ObjectsWithTableAttributes(objects, tables, attributes);
        this.lowerCaseNames = sql.number("SELECT @@lower_case_table_names") == 1;
    }

    @Override
    public String engine() {
        return Connections.ENGINE;
    }

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public boolean needsRepair(Table applied) {
        TableCatalog.TableInfo actual = tables.all().get(local(applied.name()));
        return actual != null && sequenceDefaults.needsRepair(applied, actual.table());
    }

    @Override
    public TargetObjects objects() {
        return allObjects;
    }

    @Override
    public List<Table> tables() {
        return tables.all().values().stream()
                .map(TableCatalog.TableInfo::table)
                .map(table -> completed ? afterCommit(table) : table)
                .toList();
    }

    /** With what {@link #complete} has queued, which would otherwise count as lacking. */
    private Table afterCommit(Table table) {
        TableAlteration alteration = alterations.get(table.name());
        Table altered = alteration == null ? table : alteration.deferred().afterCommit(table);
        Stream<Constraint> keys = pendingForeignKeys.of(table.name()).stream()
                .filter(key -> ConstraintDdl.findByName(altered, key).isEmpty());
        return altered.withConstraints(
                Stream.concat(altered.constraints().stream(), keys).toList());
    }

    /** A database has no schemas, so another engine's {@code billing.invoice} is {@code billing_invoice}. */
    @Override
    public TableName nameFor(TableName source, String sourceEngine) {
        String name = source.inDefaultSchema() ? source.name() : source.schema() + "_" + source.name();
        return new TableName("", lowerCaseNames ? name.toLowerCase(Locale.ROOT) : name);
    }

    @Override
    public void checkFills(TableMapping mapping) {
        Fills.check(sql, mapping);
    }

    @Override
    public DdlTranslator translator() {
        return new MySqlTranslator(Connections.isMariaDb(sql));
    }

    @Override
    public boolean prepare(Change change, Report report) {
        completed = false;
        if (!change.drop().isEmpty()) {
            if (change.dryRun()) {
                change.drop().forEach(name -> report.line("The table " + name + " would be dropped."));
                return false;
            }
            new TableDrops(sql, tables::stored, "DROP FOREIGN KEY").drop(change.drop(), tables());
            tables.invalidate();
        }
        attributes.begin(change, this::local);
        if (!objects.beforeTables(change, report) || !prepareTables(change, report)) {
            return false;
        }
        if (objects.makeRoomForViews(change.departed(), report)) {
            tables.invalidate();
        }
        objects.afterTables(shadowTables.names(), report);
        return true;
    }

    private boolean prepareTables(Change change, Report report) {
        Map<TableName, Table> source = new TreeMap<>();
        for (Table table : change.source().tables()) {
            source.put(local(table.name()), local(sequenceDefaults.localize(table)));
        }

        List<SchemaDiff> diffs = new ArrayList<>();
        applied(change, source).forEach((name, applied) -> {
            Table actual = tables.get(name).table();
            diffs.add(new SchemaDiff(applied, requireNonNull(source.get(name)), actual, TableAlteration.MATCHING));
        });
        List<Table> created = change.create().stream()
                .map(name -> requireNonNull(source.get(local(name))))
                .toList();
        for (SchemaDiff diff : diffs) {
            TableAlteration alteration = new TableAlteration(session, diff);
            if (alteration.changesAnything()) {
                alterations.put(diff.source().name(), alteration);
            }
        }
        Map<TableName, List<Constraint>> droppedKeys = new TreeMap<>();
        diffs.forEach(diff -> droppedKeys.put(diff.source().name(), foreignKeysToDrop(diff)));
        droppedKeys.values().removeIf(List::isEmpty);
        Predicate<TableName> isAltered = name -> alterations.containsKey(name) || droppedKeys.containsKey(name);
        List<SchemaDiff> altered = diffs.stream()
                .filter(diff -> isAltered.test(diff.source().name()))
                .toList();
        if (!created.isEmpty() || !altered.isEmpty()) {
            if (change.dryRun()) {
                created.forEach(table -> report.line("The table " + table.name() + " would be created."));
                altered.forEach(diff -> report.line("Would alter " + diff.summary() + "."));
                return false;
            }
            journal.record(altered.stream().map(SchemaDiff::source).toList());
            droppedKeys.forEach((name, keys) -> sql.about(name)
                    .run("ALTER TABLE " + tables.stored(name) + " " + Sql.join(keys, ConstraintDdl::drop)));
            alterations.values().forEach(TableAlteration::prepare);
            altered.forEach(diff -> report.line("Altered " + diff.summary() + "."));
            create(created, change);
            change.source().tables().stream()
                    .filter(table -> change.create().contains(table.name()) || isAltered.test(local(table.name())))
                    .forEach(table -> sequenceDefaults.reportLeftOut(table, report));
            tables.invalidate();
        }
        if (!change.dryRun()) {
            attributes.follow(report);
            diffs.forEach(diff -> attributes.orderConstraints(diff.source()));
        }
        Stream.concat(created.stream(), diffs.stream().map(SchemaDiff::source))
                .forEach(table -> pendingForeignKeys.plan(table, report));
        return true;
    }

    @Override
    public void complete(Change change, Report report) {
        completed = true;
        journal.clear();
        shadowTables.renameStatement().ifPresent(postCommit::add);
        alterations.values().forEach(alteration -> alteration.deferred().complete(postCommit));
        pendingForeignKeys.queue(postCommit);
        objects.deferred().forEach(postCommit::add);
        pendingForeignKeys.findOrphans();
        session.violations().throwIfAny();
    }

    /**
     * Between {@link #prepare} and the rows: gives new tables their real names, and empty tables their foreign keys,
     * instead of after the commit. None may be bulk loaded. A key that cannot be added yet stays pending.
     */
    public void publishNewTables() {
        shadowTables.renameStatement().ifPresent(sql::run);
        shadowTables.forget();
        pendingForeignKeys.addToEmptyTables();
        tables.invalidate();
    }

    /** The tables to compare, each as this importer last left it. */
    private Map<TableName, Table> applied(Change change, Map<TableName, Table> source) {
        Map<TableName, Table> applied = new TreeMap<>();
        change.follow().forEach(table -> applied.put(local(table.name()), local(asApplied(table))));
        DdlJournal.Entries entries = journal.read();
        source.forEach((name, table) -> {
            if (entries.has(name) && tables.all().containsKey(name)) {
                Table actual = tables.get(name).table();
                applied.put(name, entries.amend(applied.getOrDefault(name, table), actual));
            }
        });
        return applied;
    }

    private Table asApplied(Table table) {
        TableCatalog.TableInfo actual = tables.all().get(local(table.name()));
        return actual == null ? table : sequenceDefaults.asApplied(table, actual.table());
    }

    private void create(List<Table> created, Change change) {
        shadowTables.dropAll();
        if (change.bulkRows().isEmpty()) {
            created.forEach(table -> TableDdl.create(
                    sql, table, attributes.wanted(table.name()), table.name().name(), List.of()));
        } else {
            Map<TableName, Long> rows = new HashMap<>();
            change.bulkRows().forEach((name, count) -> rows.put(local(name), count));
            shadowTables.create(created, attributes, rows, change.jobs());
        }
    }

    /** The foreign keys that the source has dropped, and those that block a change and are added again after it. */
    private List<Constraint> foreignKeysToDrop(SchemaDiff diff) {
        Stream<Constraint> dropped = diff.droppedConstraints().stream()
                .filter(TableConstraint::foreignKey)
                .map(TableConstraint::constraint);
        Stream<Constraint> blocking = diff.applied().foreignKeys().stream()
                .flatMap(key -> ConstraintDdl.findByName(diff.target(), key).stream())
                .filter(key -> affected(diff.source().name(), key.columns())
                        || affected(requireNonNull(key.references()), key.referencedColumns()));
        return Stream.concat(dropped, blocking).distinct().toList();
    }

    private boolean affected(TableName table, List<String> columns) {
        return alterations.containsKey(table) && alterations.get(table).affects(columns);
    }

    private TableName local(TableName name) {
        return nameFor(name, engine());
    }

    private Table local(Table table) {
        List<Constraint> constraints =
                table.constraints().stream().map(this::local).toList();
        TableName name = local(table.name());
        return new Table(name, table.columns(), table.key(), constraints, List.of(), table.partitionBy(), List.of());
    }

    private Constraint local(Constraint key) {
        if (key.references() == null || !key.references().inDefaultSchema()) {
            return key;
        }
        TableName parent = local(key.references());
        return new Constraint(
                key.name(), key.kind(), key.columns(), key.plain(), key.definition(), parent, key.referencedColumns());
    }
}
