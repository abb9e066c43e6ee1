package dev.recordferry.exporter;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.exporter.objects.OmissionReport;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.TableRun;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Prints what a run contains, table by table. */
record ExportReport(Report report, RunPlan plan, List<TableExport> tables, ExportSelection selection) {
    Outcome print(boolean dryRun) {
        Map<TableName, String> lines = new HashMap<>();
        tables.stream().filter(TableExport::changed).forEach(table -> lines.put(table.name(), describe(table)));
        plan.vanished(selection.catalog())
                .forEach(table -> lines.put(table, "no longer exported; it stays on the target"));
        Wording.byTable(lines).forEach(report::line);
        selection.notes().forEach(report::line);
        Manifest previous = plan.previous();
        OmissionReport.since(previous == null ? null : previous.catalog(), selection.catalog())
                .forEach(report::line);
        if (dryRun) {
            for (TableExport table : tables) {
                if (!table.preview().isEmpty()) {
                    report.line("Masked rows of " + table.name() + ":");
                    table.preview().forEach(row -> report.line("  " + row));
                }
            }
        }
        if (plan.masksChanged()) {
            report.line(
                    "The masks changed, so older runs are deleted. An importer that has not applied them all needs `import --resync`.");
        }
        List<DataFile> files =
                tables.stream().flatMap(table -> table.files().stream()).toList();
        String content = DataFile.describe(files);
        String run = (plan.full() ? "full run " : "run ") + plan.run();
        String elapsed = Wording.duration(Duration.between(plan.time(), Instant.now()));
        String summary = dryRun
                ? "Dry run: " + run + " would hold " + content + ". Nothing was written."
                : "Published " + run + ": " + content + ", in " + elapsed + ".";
        return Outcome.done(summary)
                .with(lines, tables.stream().collect(toMap(TableExport::name, TableExport::records)));
    }

    private String describe(TableExport table) {
        long upserts = table.records(Operation.UPSERT);
        Map<String, Long> counts = new LinkedHashMap<>();
        String allRows = "";
        if (table.mode() == TableRun.Mode.CHANGES) {
            counts.put("new or changed", upserts);
        } else {
            String reason = table.mode() == TableRun.Mode.REPLACE ? ", to replace the table" : ", sent in full";
            allRows = Wording.count(upserts, "row") + (plan.previous() == null ? "" : reason);
        }
        counts.put("deleted", table.records(Operation.DELETE));
        counts.put("dropped by a step", table.dropped());
        return Stream.of(allRows, Wording.counts(counts))
                .filter(part -> !part.isEmpty())
                .collect(joining(", "));
    }
}
