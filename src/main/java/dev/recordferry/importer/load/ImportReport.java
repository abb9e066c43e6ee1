package dev.recordferry.importer.load;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.TableSelection;
import dev.recordferry.database.RowWriter;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what an import did. */
record ImportReport(Report report, TableSelection types, ImportPlan plan, Map<TableName, RowWriter.Counts> written) {
    Outcome print(Instant began, boolean dryRun) {
        Map<TableName, TableImport> imported =
                plan.tables().stream().collect(toMap(TableImport::targetName, table -> table));
        Map<TableName, String> lines = new HashMap<>();
        for (TableName name : Stream.concat(imported.keySet().stream(), written.keySet().stream())
                .collect(toSet())) {
            String line = describe(imported.get(name), written.getOrDefault(name, RowWriter.Counts.NONE));
            if (!line.isEmpty()) {
                lines.put(name, line);
            }
        }
        plan.position().tables().stream()
                .filter(note -> plan.newest().departed().contains(note.name()) && !note.departed())
                .forEach(note -> lines.putIfAbsent(note.name(), "no longer exported; it stays as it is"));
        Wording.byTable(lines).forEach(report::line);
        types.choose(plan.newest().catalog().listings()).defaultsNote().ifPresent(report::line);
        long newest = plan.newest().run();
        long oldest =
                plan.backlog().runs().stream().mapToLong(PendingRun::run).min().orElse(newest);
        String runs = oldest == newest ? "run " + newest : "runs " + oldest + " to " + newest;
        Map<TableName, Long> changed = new HashMap<>();
        written.forEach((name, counts) -> changed.put(name, counts.inserted() + counts.updated() + counts.deleted()));
        String rows = Wording.count(
                changed.values().stream().mapToLong(Long::longValue).sum(), "row");
        return Outcome.done(
                        dryRun
                                ? "Dry run: " + runs + " would change " + rows + ". Nothing was changed."
                                : "Imported " + runs + ": " + rows + " changed, in "
                                        + Wording.duration(Duration.between(began, Instant.now())) + ".")
                .with(lines, changed);
    }

    private static String describe(@Nullable TableImport table, RowWriter.Counts counts) {
        Map<String, Long> parts = new LinkedHashMap<>();
        parts.put("inserted", counts.inserted());
        parts.put("updated", counts.updated());
        parts.put("deleted", counts.deleted());
        parts.put("left out for kept rows", counts.kept());
        parts.put("refused by a filter", table == null ? 0 : table.refused());
        parts.put("taken by the target's own ON DELETE or ON UPDATE rules", counts.cascaded());
        parts.put("of the target's own removed, since the source wins", counts.displaced());
        parts.put("with a missing parent replaced", counts.reparented());
        String text = Wording.counts(parts);
        if (table != null && table.existing().isEmpty()) {
            return text.isEmpty() ? "created" : "created, " + text;
        }
        return text;
    }
}
