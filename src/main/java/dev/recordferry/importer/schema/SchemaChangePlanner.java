package dev.recordferry.importer.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Decides which tables an import creates, bulk-loads, alters and drops. */
final class SchemaChangePlanner {
    private final ImportContext context;
    private final ImportPlan plan;
    private final TargetSchema definitions;
    private final ColumnMapping mapping;
    private final TableRepairs repairs;
    private final LaterTables laterTables;

    /** Tables that it created and the source no longer has. Their foreign keys would block deletes, so those go. */
    private final Map<TableName, Table> orphaned = new HashMap<>();

    SchemaChangePlanner(
            ImportContext context,
            ImportPlan plan,
            TargetSchema definitions,
            ColumnMapping mapping,
            TableRepairs repairs,
            LaterTables laterTables) {
        this.context = context;
        this.plan = plan;
        this.definitions = definitions;
        this.mapping = mapping;
        this.repairs = repairs;
        this.laterTables = laterTables;
    }

    /**
     * Null if there is nothing to do.
     *
     * @param routine whether the definitions are as last applied
     */
    TargetSchema.@Nullable Change change(Catalog source, ObjectSelection objects, boolean routine, boolean dryRun) {
        Set<TableName> create = new TreeSet<>();
        List<Table> alter = new ArrayList<>();
        Map<TableName, Long> bulk = new HashMap<>();
        List<Table> wanted = new ArrayList<>();
        // A new table or object may be what a foreign key, default or index of an unchanged table was waiting for.
        boolean revisit = !routine || !plan.state().lacking().isEmpty();
        boolean extensionRows = plan.tables().stream().anyMatch(PlannedTable::bringsExtensionRows);
        // A foreign key is checked faster if both its tables are bulk loaded, so smaller ones join a large one.
        boolean anyLarge = plan.tables().stream()
                .anyMatch(table -> table.existing().isEmpty() && table.records() >= RowWriter.bulkRows());
        long bulkRows = anyLarge ? Math.max(1, RowWriter.bulkRows() / 10) : RowWriter.bulkRows();
        for (PlannedTable table : plan.tables()) {
            if (table.virtual()) {
                continue;
            }
            Table applied = table.applied();
            wanted.add(table.definition());
            if (table.existing().isEmpty()) {
                create.add(table.definition().name());
                if (table.records() >= bulkRows
                        && plan.newest().catalog().engine().equals(definitions.engine())
                        && !dryRun
                        && laterTables.dropped().isEmpty()
                        && !(extensionRows && VirtualTables.mayNeedExtensionRows(table.source()))
                        && context.settings().batchSize() == null
                        && (definitions.transactional()
                                || context.settings().afterImport().isEmpty())
                        && !mapping.hasRules(table.source())) {
                    bulk.put(table.definition().name(), table.records());
                }
            } else if (applied != null
                    && (revisit || definitions.altersAllTables() || definitions.needsRepair(applied))) {
                alter.add(repairs.baseline(table, applied));
            }
        }
        Set<TableName> existing =
                plan.goesBack() || plan.state().tables().stream().anyMatch(this::isOrphan)
                        ? definitions.tables().stream().map(Table::name).collect(toSet())
                        : Set.of();
        for (ImporterState.TableNote note : plan.state().tables()) {
            if (isOrphan(note) && existing.contains(note.targetName(plan.translation()))) {
                Table applied = requireNonNull(note.created());
                orphaned.put(note.name(), applied.withoutForeignKeys());
                wanted.add(applied.withoutForeignKeys());
                alter.add(applied);
            }
        }
        // Where DDL commits implicitly, an import that crashed after its commit may have left some to finish.
        if (create.isEmpty() && alter.isEmpty() && !revisit && definitions.transactional()) {
            return null;
        }
        int jobs = context.settings().pipeline().jobs();
        Catalog taken = source.withTables(wanted).withObjects(objects.applicable());
        Set<TableName> departed = plan.state().tables().stream()
                .filter(note -> note.created() != null
                        && !laterTables.drops(note)
                        && plan.newest().catalog().table(note.name()).isEmpty())
                .map(note -> note.targetName(plan.translation()))
                .collect(toSet());
        Set<TableName> drop =
                laterTables.dropped().stream().filter(existing::contains).collect(toSet());
        return new TargetSchema.Change(taken, create, alter, bulk, dryRun, jobs, objects.maintained(), departed, drop);
    }

    private boolean isOrphan(ImporterState.TableNote note) {
        return note.created() != null
                && !note.created().foreignKeys().isEmpty()
                && (plan.newest().departed().contains(note.name()) || laterTables.stays(note));
    }

    ImporterState.TableNote updated(ImporterState.TableNote note) {
        return orphaned.containsKey(note.name()) ? note.defined(orphaned.get(note.name())) : note;
    }
}
