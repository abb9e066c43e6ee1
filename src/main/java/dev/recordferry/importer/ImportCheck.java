package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Target;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.importer.plan.TableClaims;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.importer.schema.SchemaSync;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code check} command for an importer: holds the newest manifest against the target, and changes nothing. */
public final class ImportCheck {
    private final ImportContext mirror;

    public ImportCheck(ImportContext mirror) {
        this.mirror = mirror;
    }

    public Outcome run() {
        new SameDatabaseCheck(mirror).checkWithExporters();
        try (Target target = mirror.database().targetForChecking(mirror.name(), mirror.report());
                Scratch scratch = new Scratch()) {
            Ledger.Contents stored = target.ledger().read();
            if (!mirror.filters().names().isEmpty()) {
                mirror.report().line("Filters: " + Wording.list(mirror.filters().names()) + ".");
            }
            Optional<Manifest> newest = mirror.runs().newest();
            if (newest.isEmpty()) {
                target.requirePrivileges(List.of(), false);
                return Outcome.done(
                        "The target and the bucket can be reached. There is no run yet to hold against the target.");
            }
            if (target.awaitsRecovery()) {
                return Outcome.bad("The tables cannot be checked yet. " + ImportRun.AWAITS_RECOVERY);
            }
            ImportPlan plan =
                    ImportPlan.make(mirror, target, ImporterState.progress(stored), newest.get(), false, 0, scratch);
            new TableClaims(mirror, target, stored.entry(), newest.get(), plan.translation()).requireFree();
            SchemaSync shaping = new SchemaSync(mirror, plan, target.definitions(), true);
            target.requirePrivileges(
                    plan.tables().stream()
                            .flatMap(table -> table.existing().stream())
                            .map(Table::name)
                            .toList(),
                    shaping.changesAnything());
            Map<TableName, String> lines = new HashMap<>();
            plan.tables().forEach(table -> lines.put(table.targetName(), describe(table, target.writer())));
            Wording.byTable(lines).forEach(mirror.report()::line);
            return Outcome.done("Run " + newest.get().run() + " fits the target's tables, with "
                    + Wording.count(plan.records(), "record") + " pending. `import --dry-run` tries the rows.");
        }
    }

    private static String describe(TableImport table, RowWriter writer) {
        if (table.existing().isEmpty()) {
            return "will be created";
        }
        if (table.note() == null && writer.hasRows(table.existing().get())) {
            return "holds rows, so the first import needs --adopt: " + table.fate();
        }
        return table.own()
                ? "created by this importer; follows the source's definition"
                : "the target's own definition; every column has a place";
    }
}
