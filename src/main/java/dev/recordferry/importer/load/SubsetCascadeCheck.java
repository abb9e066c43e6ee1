package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.ForeignKeyGraph;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.TableRun;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The tables that a {@code where} cuts in a subset. Only they can lose a row that the subset's other rows still refer to,
 * and the target's ON DELETE rules must not then delete or change those rows.
 */
record SubsetCascadeCheck(ImportAttempt attempt) {
    /** By the target's names. */
    Set<TableName> tables() {
        Map<TableName, TableRun> runs = attempt.plan().newest().byTable();
        return attempt.plan().tables().stream()
                .filter(table -> Objects.equals(
                        Objects.requireNonNull(runs.get(table.sourceName())).cutInSubset(), true))
                .map(PlannedTable::targetName)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** To be called before the commit. With {@code onConflict=sourceWins}, rows that are in a delete's way may go. */
    void requireNoCascades(Collection<TableLoad> loads, Map<TableName, RowWriter.Counts> applied) {
        Set<TableName> tables = tables();
        if (tables.isEmpty() || attempt.context().settings().sourceWins()) {
            return;
        }
        ForeignKeyGraph graph = ForeignKeyGraph.of(
                loads.stream().map(load -> load.mapping().target()).toList());
        for (TableName parent : tables) {
            RowWriter.Counts counts = applied.getOrDefault(parent, RowWriter.Counts.NONE);
            for (ForeignKey key : graph.to(parent)) {
                long cascaded =
                        applied.getOrDefault(key.child(), RowWriter.Counts.NONE).cascaded();
                if (counts.deleted() + counts.cascaded() > 0
                        && cascaded > 0
                        && !key.onDelete().restricts()) {
                    throw refusal(key);
                }
            }
        }
    }

    private FerryException refusal(ForeignKey key) {
        String importer = attempt.context().settings().pipeline().key();
        return new FerryException(
                "Rows of " + key.child() + " still refer to rows of " + key.parent()
                        + " that the run deletes, and the target's ON DELETE rule would delete or change them",
                "If the exporter's tables." + key.parent()
                        + ".where leaves out rows that the subset needs, widen it, or set "
                        + importer + ".tables." + key.child() + ".missingParent."
                        + key.columns().get(0)
                        + ". If the rows are the target's own and may go, set " + importer + ".onConflict=sourceWins.");
    }
}
