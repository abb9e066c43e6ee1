package dev.recordferry.exporter;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.file.MaskFileWriter;
import dev.recordferry.config.subset.SubsetCounts;
import dev.recordferry.database.Engine;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.objects.OmissionReport;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.SelectionErrors;
import dev.recordferry.exporter.plan.SnapshotProbe;
import dev.recordferry.exporter.plan.SourcePosition;
import dev.recordferry.exporter.subset.Subset;
import dev.recordferry.masking.Masks;
import dev.recordferry.masking.policy.Suggestion;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.AppliedMask;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.scratch.Scratch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The {@code check} command for an exporter: all that an export does before it reads rows, and what it would send. */
public record ExportCheck(ExportContext context) {

    public Outcome run() {
        RunPlan plan = RunPlan.next(context.runs(), context.settings(), ExportOptions.SCHEDULED);
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(context);
        try (LogCapture log = new LogCapture(context, false)) {
            return new SelectionErrors(context, plan, chooser).explaining(() -> run(log, plan, chooser));
        }
    }

    /** Adds a line to the mask file for each column that has no rule. */
    public Outcome writeMasks(MaskFileWriter writer) {
        RunPlan plan = RunPlan.next(context.runs(), context.settings(), ExportOptions.SCHEDULED);
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(context);
        try (Snapshot snapshot = context.database().snapshot(chooser)) {
            ExportSelection selection = chooser.select(snapshot, plan.lastRun(snapshot.identity()));
            Map<String, String> added = writer.add(MaskReport.lines(suggest(snapshot, selection)));
            long kept = added.values().stream()
                    .filter(value -> value.startsWith("keep "))
                    .count();
            Path file = context.settings().masks().file();
            if (added.isEmpty()) {
                return Outcome.done("No lines to add to " + file + ".");
            }
            return Outcome.done("Added " + Wording.count(added.size(), "line") + " to " + file + ": "
                    + Wording.number(added.size() - kept) + " to mask, " + Wording.number(kept) + " to keep.");
        }
    }

    private static List<Suggestion> suggest(Snapshot snapshot, ExportSelection selection) {
        return selection.masks().suggest(new SnapshotProbe(snapshot, selection.where()));
    }

    private Outcome run(LogCapture log, RunPlan plan, ExportSelection.Chooser chooser) {
        try (Snapshot snapshot = context.database().snapshot(chooser)) {
            SourcePosition.requireNotBehind(snapshot, plan, context);
            ExportSelection selection = chooser.select(snapshot, plan.lastRun(snapshot.identity()));
            Masks masks = selection.masks();
            Function<TableName, String> capture = log.check(plan, snapshot, selection);
            List<Table> tables = selection.catalog().tables();
            boolean documents = Engine.has(selection.catalog().engine(), Engine.Trait.DOCUMENTS);
            Map<TableName, String> lines = new HashMap<>();
            for (Table table : tables) {
                String where = selection.where().get(table.name());
                if (where != null) {
                    tryCondition(snapshot, table, where);
                }
                String key = table.key().isEmpty()
                        ? "no key: replaced in full when it changes"
                        : "key " + String.join(", ", table.key());
                String rules = describe(selection.maskOf(table.name()).describe(), documents);
                String condition = where == null ? "" : "; where " + where;
                lines.put(table.name(), key + condition + "; " + capture.apply(table.name()) + rules);
            }
            Wording.byTable(lines).forEach(context.report()::line);
            reportSubset(snapshot, selection);
            // Before the notes, some of which are known only once the rows have been sampled.
            List<Suggestion> suggestions = suggest(snapshot, selection);
            selection.notes().forEach(context.report()::line);
            OmissionReport.all(selection.catalog()).forEach(context.report()::line);
            tables.forEach(table -> reportDanglingReferences(table, lines.keySet(), selection));
            MaskReport maskReport = new MaskReport(context, masks);
            maskReport.suggest(suggestions);
            maskReport.listUnmasked();
            selection.requireDecided(context.database());
            context.settings().masks().requireFile();
            context.runs().requireWritable();
            return Outcome.done("Ready to export " + Wording.count(tables.size(), "table") + " as "
                    + (plan.withMasks(masks).full() ? "full run " : "run ") + plan.run() + ".");
        }
    }

    private void reportSubset(Snapshot snapshot, ExportSelection selection) {
        if (selection.subset().active()) {
            selection.validateConditions(context.database());
            try (Scratch scratch = new Scratch()) {
                SubsetCounts counts =
                        Subset.compute(snapshot, selection, scratch).counts();
                SubsetReport.of(context, selection, counts, snapshot).inFull().forEach(context.report()::line);
            }
        }
    }

    private static String describe(List<AppliedMask> masks, boolean documents) {
        String rules = masks.stream()
                .filter(mask ->
                        !mask.rule().equals(AppliedMask.NO_RULE) && !mask.rule().equals("keep"))
                .map(mask -> (documents ? mask.path().substring(1) : mask.column() + mask.path()) + "=" + mask.rule())
                .collect(joining(", "));
        return rules.isEmpty() ? "" : "; masks " + rules;
    }

    private static void tryCondition(Snapshot snapshot, Table table, String where) {
        Snapshot.Slice noRows =
                snapshot.slices(table, "(" + where + "\n) AND FALSE").get(0);
        try (LineReader rows = noRows.rows().get()) {
            rows.next();
        }
    }

    private void reportDanglingReferences(Table table, Set<TableName> chosen, ExportSelection selection) {
        table.foreignKeys().stream()
                .filter(key ->
                        !chosen.contains(key.references()) || selection.where().containsKey(key.references()))
                .map(key -> table.name() + "." + String.join(", ", key.columns()) + " refers to " + key.references()
                        + ", which is "
                        + (chosen.contains(key.references()) ? "exported only in part" : "not exported")
                        + ". The target needs those rows, or the importer's tables."
                        + table.name() + ".missingParent." + key.columns().get(0) + ".")
                .distinct()
                .forEach(context.report()::line);
    }
}
