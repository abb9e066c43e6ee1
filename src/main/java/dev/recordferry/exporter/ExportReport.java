package dev.recordferry.exporter;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.TableRun;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Tells what a run holds. */
record ExportReport(Report report, RunPlan plan, List<TableExport> tables, ExportSelection selection) {
    Outcome print(boolean dryRun) {
        Map<TableName, String> lines = new HashMap<>();
        tables.stream()
                .filter(TableExport::changed)
                .forEach(table -> lines.put(table.table().name(), describe(table)));
        plan.vanished(selection.catalog())
                .forEach(table -> lines.put(table, "no longer exported; it stays on the target"));
        Wording.byTable(lines).forEach(report::line);
        selection.notes().forEach(report::line);
        if (dryRun) {
            tables.forEach(this::preview);
        }
        if (plan.remasks()) {
            report.line(
                    "The masks changed, so older runs go. An importer that has not had them all needs `import --resync`.");
        }
        List<DataFile> files =
                tables.stream().flatMap(table -> table.files().stream()).toList();
        String content = files.isEmpty()
                ? "definitions only"
                : Wording.count(files.stream().mapToLong(DataFile::records).sum(), "record") + " in "
                        + Wording.count(files.size(), "file") + ", "
                        + Wording.bytes(files.stream().mapToLong(DataFile::size).sum());
        String run = (plan.full() ? "full run " : "run ") + plan.run();
        return Outcome.done(
                        dryRun
                                ? "Dry run: " + run + " would hold " + content + ". Nothing was written."
                                : "Published " + run + ": " + content + ", in "
                                        + Wording.duration(Duration.between(plan.time(), Instant.now())) + ".")
                .with(
                        lines,
                        tables.stream()
                                .collect(toMap(
                                        table -> table.table().name(),
                                        table -> table.files().stream()
                                                .mapToLong(DataFile::records)
                                                .sum())));
    }

    private void preview(TableExport table) {
        if (!table.preview().isEmpty()) {
            report.line("Masked rows of " + table.table().name() + ":");
            table.preview().forEach(row -> report.line("  " + row));
        }
    }

    private String describe(TableExport table) {
        long upserts = table.records(Operation.UPSERT);
        Map<String, Long> counts = new LinkedHashMap<>();
        String whole = "";
        if (table.mode() == TableRun.Mode.CHANGES) {
            counts.put("new or changed", upserts);
        } else {
            whole = Wording.count(upserts, "row")
                    + (plan.previous() == null
                            ? ""
                            : table.mode() == TableRun.Mode.REPLACE ? ", to replace the table" : ", sent whole");
        }
        counts.put("deleted", table.records(Operation.DELETE));
        counts.put("dropped by a step", table.dropped());
        return Stream.of(whole, Wording.counts(counts))
                .filter(part -> !part.isEmpty())
                .collect(joining(", "));
    }
}
