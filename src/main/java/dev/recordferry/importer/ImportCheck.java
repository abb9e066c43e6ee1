package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Outcome;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Words;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code check} command for an importer: holds the newest manifest against the target, and changes nothing. */
public final class ImportCheck {
    private final Mirror mirror;

    public ImportCheck(Mirror mirror) {
        this.mirror = mirror;
    }

    public Outcome run() {
        new SourceGuard(mirror).checkWithExporters();
        try (Target target = mirror.database().targetForChecking(mirror.name(), mirror.report());
                Scratch scratch = new Scratch()) {
            Ledger.Standing stored = target.ledger().read();
            if (!mirror.filters().names().isEmpty()) {
                mirror.report().line("Filters: " + Words.list(mirror.filters().names()) + ".");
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
                    ImportPlan.make(mirror, target, Position.progress(stored), newest.get(), false, 0, scratch);
            new TableClaims(mirror, target, stored.entry(), newest.get(), plan.translation()).requireFree();
            Shaping shaping = new Shaping(mirror, plan, target.definitions(), true);
            target.requirePrivileges(
                    plan.tables().stream()
                            .flatMap(table -> table.existing().stream())
                            .map(Table::name)
                            .toList(),
                    shaping.changesAnything());
            Map<TableName, String> lines = new HashMap<>();
            plan.tables().forEach(table -> lines.put(table.targetName(), describe(table, target.writer())));
            Words.byTable(lines).forEach(mirror.report()::line);
            return Outcome.done("Run " + newest.get().run() + " fits the target's tables, with "
                    + Words.count(plan.records(), "record") + " pending. `import --dry-run` tries the rows.");
        }
    }

    private static String describe(TableImport table, Writer writer) {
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
