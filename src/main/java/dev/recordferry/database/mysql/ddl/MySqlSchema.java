package dev.recordferry.database.mysql.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.jdbc.DdlJournal;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.ImportSession;
import dev.recordferry.database.mysql.apply.ShadowTableLoader;
import dev.recordferry.database.mysql.apply.TargetTable;
import dev.recordferry.database.mysql.apply.TargetTables;
import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads a target's definitions, and makes them follow the source's. DDL commits, so it all comes before the rows or,
 * through {@link PostCommitDdl}, after their commit.
 */
public final class MySqlSchema implements TargetSchema {
    private final ImportSession bench;
    private final Sql sql;
    private final TargetTables tables;
    private final ShadowTableLoader hidden;
    private final PostCommitDdl unfinished;
    private final DdlJournal attempts;
    private final SequenceDefaults sequenceDefaults;
    private final boolean lowerCaseNames;
    private final Map<TableName, TableAlteration> alterations = new TreeMap<>();
    private final Map<TableName, List<Constraint>> comingKeys = new TreeMap<>();

    public MySqlSchema(ImportSession bench, ShadowTableLoader hidden, PostCommitDdl unfinished, DdlJournal attempts) {
        this.attempts = attempts;
        this.bench = bench;
        this.sql = bench.sql();
        this.tables = bench.tables();
        this.hidden = hidden;
        this.unfinished = unfinished;
        this.sequenceDefaults = new SequenceDefaults(sql);
        this.lowerCaseNames = sql.number("SELECT @@lower_case_table_names") == 1;
    }

    @Override
    public String engine() {
        return TableCatalog.ENGINE;
    }

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public boolean needsRepair(Table applied) {
        Table localized = sequenceDefaults.localize(applied);
        return !localized.equals(applied) && !localized.equals(asApplied(applied));
    }

    @Override
    public List<Table> tables() {
        return tables.all().values().stream().map(TableCatalog.Found::table).toList();
    }

    /** A database has no schemas, so another engine's {@code billing.invoice} is {@code billing_invoice}. */
    @Override
    public TableName nameFor(TableName source, String sourceEngine) {
        String name = source.inDefaultSchema() ? source.name() : source.schema() + "_" + source.name();
        return new TableName("", lowerCaseNames ? name.toLowerCase(Locale.ROOT) : name);
    }

    @Override
    public DdlTranslator translator() {
        return new MySqlTranslator(sql);
    }

    @Override
    public boolean prepare(Change change, Report report) {
        Map<TableName, Table> wanted = new TreeMap<>();
        change.source()
                .tables()
                .forEach(table -> wanted.put(local(table.name()), local(sequenceDefaults.localize(table))));
        List<Table> applied = applied(change, wanted);
        List<Table> created = change.create().stream()
                .map(name -> requireNonNull(wanted.get(local(name))))
                .toList();
        for (Table table : applied) {
            TableAlteration alteration = new TableAlteration(bench, table, requireNonNull(wanted.get(table.name())));
            if (alteration.changesAnything()) {
                alterations.put(table.name(), alteration);
            }
        }
        Map<TableName, List<Constraint>> leaving = new TreeMap<>();
        applied.forEach(table ->
                leaving.put(table.name(), keysToDrop(table, requireNonNull(wanted.get(table.name())))));
        leaving.values().removeIf(List::isEmpty);
        if (!(created.isEmpty() && alterations.isEmpty() && leaving.isEmpty())) {
            Set<TableName> altered = new TreeSet<>(alterations.keySet());
            altered.addAll(leaving.keySet());
            if (change.dryRun()) {
                created.forEach(table -> report.line("The table " + table.name() + " would be created."));
                altered.forEach(name -> report.line("The definition of " + name + " would follow the source's."));
                return false;
            }
            attempts.note(altered.stream()
                    .map(name -> requireNonNull(wanted.get(name)))
                    .toList());
            leaving.forEach((name, keys) -> sql.run("ALTER TABLE " + tables.stored(name) + " "
                    + keys.stream().map(ConstraintDdl::drop).collect(joining(", "))));
            alterations.values().forEach(TableAlteration::prepare);
            altered.forEach(name -> report.line("The definition of " + name + " follows the source's."));
            create(created, change);
            change.source().tables().stream()
                    .filter(table -> change.create().contains(table.name()) || altered.contains(local(table.name())))
                    .forEach(table -> sequenceDefaults.reportLeftOut(table, report));
            tables.forget();
        }
        Stream.concat(created.stream(), applied.stream())
                .forEach(table -> expectKeys(requireNonNull(wanted.get(table.name())), report));
        return true;
    }

    @Override
    public void complete(Change change, Report report) {
        attempts.forget();
        hidden.showing().ifPresent(unfinished::add);
        alterations.values().forEach(alteration -> alteration.complete(unfinished));
        List<ForeignKey> links = new ArrayList<>();
        comingKeys.forEach((name, keys) -> {
            keys.forEach(key -> links.add(ForeignKey.of(name, key)));
            ConstraintDdl.add(Sql.quote(name.name()), keys).forEach(unfinished::add);
        });
        // Other connections see only the rows that were loaded directly.
        Map<Boolean, List<ForeignKey>> visible = links.stream()
                .collect(
                        Collectors.partitioningBy(link -> hidden.inBulk(link.child()) && hidden.inBulk(link.parent())));
        hidden.forEach(requireNonNull(visible.get(true)), this::findOrphans);
        requireNonNull(visible.get(false)).forEach(link -> findOrphans(link, sql));
        bench.blockers().throwIfAny();
    }

    /** The tables to follow, each as this importer has left it. */
    private List<Table> applied(Change change, Map<TableName, Table> wanted) {
        Map<TableName, Table> applied = new TreeMap<>();
        change.follow().forEach(table -> applied.put(local(table.name()), local(asApplied(table))));
        DdlJournal.Noted noted = attempts.read();
        wanted.forEach((name, table) -> {
            if (noted.has(name) && tables.all().containsKey(name)) {
                applied.put(
                        name,
                        noted.amend(
                                applied.getOrDefault(name, table),
                                tables.place(name).table()));
            }
        });
        return List.copyOf(applied.values());
    }

    private Table asApplied(Table table) {
        TableCatalog.Found actual = tables.all().get(local(table.name()));
        return actual == null ? table : sequenceDefaults.asApplied(table, actual.table());
    }

    private void create(List<Table> created, Change change) {
        hidden.dropAll();
        if (change.bulkRows().isEmpty()) {
            created.forEach(table -> TableDdl.create(sql, table, table.name().name(), List.of()));
        } else {
            Map<TableName, Long> rows = new HashMap<>();
            change.bulkRows().forEach((name, count) -> rows.put(local(name), count));
            hidden.create(created, rows, change.jobs());
        }
    }

    /** Those that the source has dropped, and those that stand in the way of a change and come back after it. */
    private List<Constraint> keysToDrop(Table applied, Table wanted) {
        Table actual = tables.place(applied.name()).table();
        return Stream.concat(
                        TableAlteration.outdated(applied, wanted, actual),
                        applied.foreignKeys().stream()
                                .flatMap(key -> ConstraintDdl.namesake(actual, key).stream())
                                .filter(key -> disturbed(applied.name(), key.columns())
                                        || disturbed(requireNonNull(key.references()), key.referencedColumns())))
                .filter(constraint -> constraint.kind() == Constraint.Kind.FOREIGN_KEY)
                .distinct()
                .toList();
    }

    private boolean disturbed(TableName table, List<String> columns) {
        return alterations.containsKey(table) && alterations.get(table).disturbs(columns);
    }

    private void expectKeys(Table wanted, Report report) {
        Table actual = tables.place(wanted.name()).table();
        for (Constraint key : wanted.foreignKeys()) {
            if (ConstraintDdl.namesake(actual, key).isPresent()) {
                continue;
            }
            if (canRefer(actual, key)) {
                tables.expect(ForeignKey.of(wanted.name(), key));
                comingKeys
                        .computeIfAbsent(wanted.name(), first -> new ArrayList<>())
                        .add(key);
            } else {
                report.line("The foreign key " + key.name() + " of " + wanted.name()
                        + " is left out: the target has no " + key.references() + " with a key that matches it.");
            }
        }
    }

    /** A parent that the importer is shaping gets the source's key; any other must have it already. */
    private boolean canRefer(Table child, Constraint key) {
        TableName name = requireNonNull(key.references());
        if (!tables.all().containsKey(name)) {
            return false;
        }
        Table parent = tables.place(name).table();
        if (hidden.inBulk(name) || alterations.containsKey(name) || alterations.containsKey(child.name())) {
            return parent.columnNames().containsAll(key.referencedColumns());
        }
        return indexOn(parent, key.referencedColumns()).isPresent()
                && IntStream.range(0, key.columns().size())
                        .allMatch(i -> family(child, key.columns().get(i))
                                .equals(family(parent, key.referencedColumns().get(i))));
    }

    /** What the two ends of a foreign key must share. */
    private static String family(Table table, String name) {
        Column column = table.columnLike(name).orElseThrow();
        return column.collation() != null
                ? column.collation()
                : column.type().sql().replaceFirst("\\(.*\\)", "").replaceAll("^var| zerofill", "");
    }

    private static Optional<Constraint> indexOn(Table table, List<String> columns) {
        return table.constraints().stream()
                .filter(index -> (index.unique() || index.index())
                        && index.plain()
                        && !ConstraintDdl.isFullText(index)
                        && Collections.indexOfSubList(index.columns(), columns) == 0)
                .findFirst();
    }

    /**
     * Each value is looked up once, and in order, so that both tables are read from end to end and not at random.
     *
     * <p>The key's own index has that order. But the import's transaction must visit the row behind each entry of an
     * index that is new to it, so there the values are sorted instead.
     */
    private void findOrphans(ForeignKey link, Sql on) {
        TargetTable child = tables.place(link.child());
        List<String> fields = child.fields(link.columns());
        Optional<Constraint> index = indexOn(
                        new TableCatalog(on)
                                .read(link.child(), child.storedAs())
                                .table(),
                        link.columns())
                .filter(found -> !on.equals(sql) || found.kind() == Constraint.Kind.PRIMARY_KEY);
        String rows = index.map(found -> child.from() + " FORCE INDEX (" + Sql.quote(found.name()) + ")")
                .orElse("(SELECT SQL_BIG_RESULT %1$s FROM %2$s USE INDEX () GROUP BY %1$s ORDER BY %1$s) %3$s"
                        .formatted(String.join(", ", fields), child.from(), child.alias()));
        String orphans = link.orphans(tables.stored(link.parent()), fields);
        if (on.exists("SELECT 1 FROM " + rows + orphans)) {
            bench.blockers()
                    .find(
                            link.missingParent(),
                            child.table().keyColumns(),
                            child.fields(child.table().key()),
                            child.from() + orphans);
        }
    }

    private TableName local(TableName name) {
        return nameFor(name, engine());
    }

    private Table local(Table table) {
        List<Constraint> constraints = table.constraints().stream()
                .map(key -> key.references() == null || !key.references().inDefaultSchema()
                        ? key
                        : new Constraint(
                                key.name(),
                                key.kind(),
                                key.columns(),
                                key.plain(),
                                key.definition(),
                                local(key.references()),
                                key.referencedColumns()))
                .toList();
        return new Table(
                local(table.name()),
                table.columns(),
                table.key(),
                constraints,
                List.of(),
                table.partitionBy(),
                List.of());
    }
}
