package dev.recordferry.exporter;

import dev.recordferry.config.file.MaskFileWriter;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.SnapshotProbe;
import dev.recordferry.exporter.plan.SourceState;
import dev.recordferry.masking.Masks;
import dev.recordferry.masking.Suggestion;
import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;

/** The {@code check} command for an exporter: all that an export does before it reads rows, and what it would send. */
public final class ExportCheck {
    private final ExportContext source;

    public ExportCheck(ExportContext source) {
        this.source = source;
    }

    public Outcome run() {
        try (LogCapture log = new LogCapture(source, false)) {
            return run(log);
        }
    }

    /** Adds a line to the mask file for each column that has no rule. */
    public Outcome writeMasks(MaskFileWriter writer) {
        RunPlan plan = RunPlan.next(source.runs(), source.settings(), ExportOptions.SCHEDULED);
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(source);
        try (Snapshot snapshot = source.database().snapshot(chooser)) {
            ExportSelection selection = chooser.select(snapshot.catalog(), plan.lastRun(snapshot.identity()));
            Map<String, String> added = writer.add(MaskReport.lines(suggest(snapshot, selection)));
            long kept = added.values().stream()
                    .filter(value -> value.startsWith("keep "))
                    .count();
            Path file = source.settings().masks().file();
            return Outcome.done(
                    added.isEmpty()
                            ? "No lines to add to " + file + "."
                            : "Added " + Wording.count(added.size(), "line") + " to " + file + ": "
                                    + Wording.number(added.size() - kept) + " to mask, " + Wording.number(kept)
                                    + " to keep.");
        }
    }

    private static List<Suggestion> suggest(Snapshot snapshot, ExportSelection selection) {
        return selection.masks().suggest(new SnapshotProbe(snapshot, selection.where()));
    }

    private Outcome run(LogCapture log) {
        RunPlan plan = RunPlan.next(source.runs(), source.settings(), ExportOptions.SCHEDULED);
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(source);
        try (Snapshot snapshot = source.database().snapshot(chooser)) {
            SourceState.of(snapshot, plan, source);
            ExportSelection selection = chooser.select(snapshot.catalog(), plan.lastRun(snapshot.identity()));
            Masks masks = selection.masks();
            Function<TableName, String> capture = log.check(plan, snapshot, selection);
            List<Table> tables = selection.catalog().tables();
            boolean documents = selection.catalog().engine().equals(Documents.ENGINE);
            Map<TableName, String> lines = new HashMap<>();
            for (Table table : tables) {
                String where = selection.where().get(table.name());
                if (where != null) {
                    tryCondition(snapshot, table, where);
                }
                lines.put(
                        table.name(),
                        (table.key().isEmpty()
                                        ? "no key: replaced whole when it changes"
                                        : "key " + String.join(", ", table.key()))
                                + (where == null ? "" : "; where " + where) + "; " + capture.apply(table.name())
                                + describe(masks.of(table.name()).describe(), documents));
            }
            Wording.byTable(lines).forEach(source.report()::line);
            // Before the notes, some of which are known only once the rows have been sampled.
            List<Suggestion> suggestions = suggest(snapshot, selection);
            selection.notes().forEach(source.report()::line);
            tables.forEach(table -> reportOpenReferences(table, lines.keySet(), selection));
            MaskReport maskReport = new MaskReport(source, masks);
            maskReport.suggest(suggestions);
            maskReport.listUnmasked();
            selection.requireSoundMasks(source.database());
            source.settings().masks().requireFile();
            source.runs().requireWritable();
            return Outcome.done("Ready to export " + Wording.count(tables.size(), "table") + " as "
                    + (plan.under(masks).full() ? "full run " : "run ") + plan.run() + ".");
        }
    }

    private static String describe(List<AppliedMask> masks, boolean documents) {
        StringJoiner lines = new StringJoiner(", ", "; masks ", "").setEmptyValue("");
        masks.stream()
                .filter(mask ->
                        !mask.rule().equals(AppliedMask.NO_RULE) && !mask.rule().equals("keep"))
                .forEach(mask -> lines.add(
                        (documents ? mask.path().substring(1) : mask.column() + mask.path()) + "=" + mask.rule()));
        return lines.toString();
    }

    private static void tryCondition(Snapshot snapshot, Table table, String where) {
        try (LineReader rows = snapshot.slices(table, "(" + where + "\n) AND FALSE")
                .get(0)
                .rows()
                .get()) {
            rows.next();
        }
    }

    private void reportOpenReferences(Table table, Set<TableName> chosen, ExportSelection selection) {
        table.foreignKeys().stream()
                .filter(key ->
                        !chosen.contains(key.references()) || selection.where().containsKey(key.references()))
                .map(key -> table.name() + "." + String.join(", ", key.columns()) + " refers to " + key.references()
                        + ", which is "
                        + (chosen.contains(key.references()) ? "exported only in part" : "not exported")
                        + ". The target needs those rows, or the importer's tables."
                        + table.name() + ".missingParent." + key.columns().get(0) + ".")
                .distinct()
                .forEach(source.report()::line);
    }
}
