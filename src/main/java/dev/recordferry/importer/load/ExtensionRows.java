package dev.recordferry.importer.load;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.stream.DataFileReader;
import java.util.Comparator;
import java.util.List;

/**
 * Writes the pending rows of extensions' tables ahead of the DDL and of short transactions, which may need them: a geography column cannot be
 * created without its SRID. They pass through the route later like all others, and are then found unchanged.
 */
final class ExtensionRows {
    private final ImportAttempt attempt;
    private final WriteCounts written;
    private boolean done;

    ExtensionRows(ImportAttempt attempt, WriteCounts written) {
        this.attempt = attempt;
        this.written = written;
    }

    void writeOnce() {
        List<PlannedTable> tables = attempt.plan().tables().stream()
                .filter(PlannedTable::bringsExtensionRows)
                .toList();
        if (!done && !tables.isEmpty()) {
            done = true;
            tables.forEach(this::stageUpserts);
            attempt.target().writer().apply(false, attempt.context().report()).forEach(written::add);
        }
    }

    private void stageUpserts(PlannedTable table) {
        ImportContext context = attempt.context();
        ImportPlan plan = attempt.plan();
        TableMapping mapping = new ColumnMapping(
                        context.settings(),
                        plan.newest().catalog(),
                        plan.newest().catalog().engine())
                .map(table.source(), table.source(), plan.translation());
        TableLoad load = new TableLoad(table, mapping, attempt.scratch(), false);
        List<PendingFile> newestFirst = table.files().stream()
                .sorted(Comparator.comparing(PendingFile::run).reversed())
                .toList();
        for (PendingFile file : newestFirst) {
            Layout layout = file.layout(table.source());
            LineReader all = DataFileReader.open(context.runs().storage(), file.file(), layout, attempt.scratch());
            try (LineReader lines = load.newestOnly(file, all, row -> false)) {
                if (file.deletes()) {
                    lines.forEach(overridesOlderRuns -> {});
                } else {
                    attempt.target().writer().stageAll(mapping, Operation.UPSERT, lines);
                }
            }
        }
    }
}
