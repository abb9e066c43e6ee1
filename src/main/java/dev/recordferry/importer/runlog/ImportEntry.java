package dev.recordferry.importer.runlog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.schema.SchemaDiff;
import dev.recordferry.importer.load.PreparedImport;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedObject;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runtime.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Builds the entry of an import that has committed. It describes changed definitions by names alone. */
public final class ImportEntry {
    private static final SchemaDiff.Matching BY_NAME =
            new SchemaDiff.Matching(Table::column, SchemaDiff::sameDefinition, SchemaDiff::sameDefinition);

    private ImportEntry() {}

    /** The summary says what the import did, without what went wrong afterwards. */
    public static RunEntry of(Instant began, Outcome outcome, String summary, PreparedImport prepared) {
        ImportPlan plan = prepared.attempt().plan();
        long last = plan.newest().run();
        long first =
                plan.pending().runs().stream().mapToLong(PendingRun::run).min().orElse(last);
        return RunEntry.of(began, outcome, first, last, summary, changedDefinitions(prepared));
    }

    /** Such as {@code users: new column nickname}, and {@code view active_users: created}. */
    private static List<String> changedDefinitions(PreparedImport prepared) {
        ImportPlan plan = prepared.attempt().plan();
        List<String> changes = new ArrayList<>();
        if (plan.createsTables()) {
            plan.tables().forEach(table -> describe(table).ifPresent(changes::add));
        }
        plan.state().tables().stream()
                .filter(prepared.schema().laterTables()::drops)
                .forEach(note -> changes.add(note.targetName(plan.translation()) + ": dropped"));

        Map<ObjectId, String> before = plan.state().objects().stream()
                .collect(toMap(AppliedObject::id, AppliedObject::source, (first, second) -> first, LinkedHashMap::new));
        Set<TableName> created = plan.tables().stream()
                .filter(table -> table.existing().isEmpty())
                .map(PlannedTable::targetName)
                .collect(toSet());
        for (AppliedObject object : prepared.schema().appliedObjects()) {
            String digest = before.remove(object.id());
            boolean partOfNewTable = created.contains(
                    requireNonNullElse(object.id().on(), object.id().name()));
            if (!partOfNewTable && !object.source().equals(digest)) {
                changes.add(object.id() + (digest == null ? ": created" : ": changed"));
            }
        }
        before.keySet().forEach(id -> changes.add(id + ": no longer comes from the source"));
        return changes;
    }

    private static Optional<String> describe(PlannedTable table) {
        Table applied = table.applied();
        if (table.existing().isEmpty()) {
            return Optional.of(table.targetName() + ": created");
        }
        if (applied == null || !table.redefined()) {
            return Optional.empty();
        }
        String summary = new SchemaDiff(applied, table.definition(), applied, BY_NAME).summary();
        return Optional.of(summary.equals(table.definition().name().toString()) ? summary + ": changed" : summary);
    }
}
