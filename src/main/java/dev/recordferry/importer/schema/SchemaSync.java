package dev.recordferry.importer.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedObject;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.codec.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates and alters the tables that the importer manages, and maps the columns of all tables. */
public final class SchemaSync {
    private final ImportContext context;
    private final ImportPlan plan;
    private final TargetSchema definitions;
    private final ColumnMapping mapping;
    private final String digest;
    private final ObjectSelection objects;
    private final TableRepairs repairs;
    private final LaterTables laterTables;
    private final SchemaChangePlanner planner;

    /** Whether the definitions are as last applied, so that any DDL only tries again what is lacking. */
    private final boolean routine;

    private ImporterState.@Nullable Deviations deviations;

    /** The column mappings of the tables whose definitions it does not maintain, by the source's name. */
    private final Map<TableName, TableMapping> unmanaged = new HashMap<>();

    private final TargetSchema.@Nullable Change change;

    public SchemaSync(ImportContext context, ImportPlan plan, TargetSchema definitions, boolean dryRun) {
        this.context = context;
        this.plan = plan;
        this.definitions = definitions;
        this.mapping = new ColumnMapping(context.settings(), plan.newest().catalog(), definitions.engine());
        Catalog source = plan.translation().catalog();
        this.digest = Digest.of(Json.write(source.definitions()));
        this.objects = ObjectSelection.of(plan);
        this.repairs = new TableRepairs(plan, mapping);
        this.laterTables = new LaterTables(plan, context.settings(), definitions);
        this.planner = new SchemaChangePlanner(context, plan, definitions, mapping, repairs, laterTables);
        this.deviations = plan.state().deviations();
        this.routine = digest.equals(plan.state().definitions())
                && deviations != null
                && !plan.resync()
                && plan.tables().stream()
                        .noneMatch(table -> table.redefined()
                                || table.takenOver()
                                || (table.managed() && table.backlog().initialLoad()));
        if (!plan.createsTables()) {
            plan.tables().stream()
                    .filter(table -> table.existing().isEmpty())
                    .forEach(table -> mapping.missingTable(table.targetName()));
        }
        for (PlannedTable table : plan.tables()) {
            if (table.existing().isPresent() && !(table.managed() && plan.createsTables())) {
                Table existing = table.existing().get();
                unmanaged.put(table.sourceName(), mapping.map(table.source(), existing, plan.translation()));
            }
        }
        if (plan.createsTables()) {
            NameConflicts.refuse(plan, definitions);
        }
        List<TableMapping> filled = new ArrayList<>(unmanaged.values());
        for (PlannedTable table : plan.tables()) {
            if (mapping.hasFills(table.source()) && !unmanaged.containsKey(table.sourceName())) {
                if (table.existing().isEmpty()) {
                    // A table that is yet to be created has no column to fill, which this reports.
                    mapping.map(table.source(), table.definition(), plan.translation());
                } else if (!table.redefined() && !plan.resync()) {
                    filled.add(mapping.map(table.source(), table.existing().get(), plan.translation()));
                }
            }
        }
        mapping.requireValid();
        filled.forEach(definitions::checkFills);
        this.change = plan.createsTables() ? planner.change(source, objects, routine, dryRun) : null;
    }

    public LaterTables laterTables() {
        return laterTables;
    }

    /** Whether the definitions to apply differ from those that were last applied. */
    public boolean changesDefinitions() {
        return change != null && !digest.equals(plan.state().definitions());
    }

    public boolean changesAnything() {
        return change != null
                && !(change.create().isEmpty()
                        && change.follow().isEmpty()
                        && change.drop().isEmpty());
    }

    /**
     * Runs the DDL that comes before the rows.
     *
     * @return each table's column mapping, by the source's name; empty if a dry run cannot continue without that DDL
     */
    public Optional<Map<TableName, TableMapping>> prepare() {
        if (!plan.createsTables()) {
            return Optional.of(unmanaged);
        }
        plan.tables().forEach(this::reportUntranslated);
        if (change != null && !definitions.prepare(change, ddlReport())) {
            return Optional.empty();
        }
        Map<TableName, Table> now =
                change == null ? Map.of() : definitions.tables().stream().collect(toMap(Table::name, table -> table));
        Map<TableName, TableMapping> mappings = new HashMap<>(unmanaged);
        for (PlannedTable table : plan.tables()) {
            if (table.managed()) {
                Table target = change == null
                        ? table.existing().orElseThrow()
                        : withPendingForeignKeys(requireNonNull(now.get(table.targetName())), table.definition());
                mappings.put(table.sourceName(), mapping.map(table.source(), target, plan.translation()));
            }
        }
        mapping.requireValid();
        plan.tables().stream()
                .filter(PlannedTable::managed)
                .forEach(table -> definitions.checkFills(requireNonNull(mappings.get(table.sourceName()))));
        return Optional.of(mappings);
    }

    private void reportUntranslated(PlannedTable table) {
        List<String> leftOut = plan.translation().omissions(table.source());
        ImporterState.TableNote note = table.note();
        if (table.managed()
                && !leftOut.isEmpty()
                && (note == null || note.loading() || !table.definition().equals(note.created()))) {
            context.report().line("Not translated for " + table.targetName() + ": " + String.join(", ", leftOut) + ".");
        }
    }

    private static Table withPendingForeignKeys(Table target, Table source) {
        Set<String> names = target.foreignKeys().stream().map(Constraint::name).collect(toSet());
        return target.withConstraints(Stream.concat(
                        target.constraints().stream(),
                        source.foreignKeys().stream().filter(key -> !names.contains(key.name())))
                .toList());
    }

    /** Whether an existing table or type has to change, which may drop some of its constraints until the end. */
    public boolean altersTables() {
        return change != null
                && !retries()
                && (!Set.copyOf(change.source().tables()).containsAll(change.follow())
                        || !change.drop().isEmpty()
                        || definitions.altersTypes(change));
    }

    public void completeEarly() {
        if (change != null) {
            definitions.completeEarly(change);
        }
    }

    public void complete() {
        if (change != null) {
            definitions.complete(change, ddlReport());
            if (!routine || retries()) {
                ImporterState.Deviations ofTables = repairs.deviations(definitions.tables());
                List<ObjectId> lacking = new ArrayList<>(LackingObjects.of(change.source(), definitions.objects()));
                lacking.addAll(ofTables.lacking());
                deviations = new ImporterState.Deviations(lacking, ofTables.reworded());
            }
        }
    }

    private boolean retries() {
        return routine && change != null && !plan.state().lacking().isEmpty();
    }

    /** Why something cannot be created was said when it first failed, and is not repeated at every import. */
    private Report ddlReport() {
        return retries() ? context.report()::detail : context.report();
    }

    /** After {@link #complete}: whether it only tried again what is lacking, and got no further. */
    public boolean retriedInVain() {
        return retries()
                && plan.state().lacking().equals(requireNonNull(deviations).lacking());
    }

    /** After {@link #complete}, for the ledger. */
    public ImporterState.@Nullable Deviations deviations() {
        return deviations;
    }

    /** After {@link #complete}: names what does not travel, what the target has gained late, and what it still lacks. */
    public void reportOmissions() {
        OmissionReport report = new OmissionReport(context.report());
        boolean brief = plan.createsTables() ? routine : plan.entry().isPresent();
        report.notCarried(plan.newest().catalog(), objects, plan.createsTables(), brief);
        if (change != null && deviations != null) {
            report.lacking(retries() ? plan.state().lacking() : List.of(), deviations.lacking());
        }
    }

    /** For {@code check}: names what does not travel, and names and returns what the target's user may not create. */
    public List<SchemaObjects.Omission> checkObjects() {
        OmissionReport report = new OmissionReport(context.report());
        report.notCarried(plan.newest().catalog(), objects, plan.createsTables(), false);
        if (change == null) {
            return List.of();
        }
        List<SchemaObjects.Omission> refused = definitions.objects().cannotCreate(change.source());
        report.refused(refused, plan.state().lacking());
        return refused;
    }

    /** After {@link #complete}: the objects that the importer maintains, for the ledger. */
    public List<AppliedObject> appliedObjects() {
        if (change == null || !plan.sameEngine()) {
            return plan.state().objects();
        }
        List<AppliedObject> applied = definitions.objects().applied();
        // A run that says nothing of objects changes none.
        return change.source().objects() == null && applied.isEmpty()
                ? plan.state().objects()
                : applied;
    }

    /** After {@link #complete}, given the tables whose rows have changed. */
    public void refreshViews(Set<TableName> changed) {
        if (context.settings().refreshViews() && !appliedObjects().isEmpty()) {
            definitions.objects().refreshViews(appliedObjects(), changed, context.report());
        }
    }

    /** The digest of the applied definitions, for the ledger. */
    public @Nullable String digest() {
        return plan.createsTables() ? digest : null;
    }

    public ImporterState.TableNote updated(ImporterState.TableNote note) {
        return planner.updated(note);
    }
}
