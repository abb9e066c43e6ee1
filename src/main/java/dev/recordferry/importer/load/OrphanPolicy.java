package dev.recordferry.importer.load;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedMask;
import dev.recordferry.stream.TableRun;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the foreign keys whose orphans no setting explains: every parent row travels, and both ends are masked alike. */
final class OrphanPolicy {
    private OrphanPolicy() {}

    static SourceOrphans of(ImportPlan plan, Collection<TableLoad> tables, SourceOrphans.SourceRows sourceRows) {
        Map<TableName, TableRun> runs = plan.newest().byTable();
        Map<TableName, Long> minRows = new HashMap<>();
        for (TableLoad table : tables) {
            Long rows =
                    Objects.requireNonNull(runs.get(table.plan().sourceName())).minRows();
            if (rows != null && table.isImportedWhole()) {
                minRows.put(table.plan().targetName(), rows);
            }
        }
        Set<SourceOrphans.Key> valid = new HashSet<>();
        Set<SourceOrphans.Key> notValid = new HashSet<>();
        for (TableLoad table : tables) {
            TableRun child = Objects.requireNonNull(runs.get(table.plan().sourceName()));
            for (Constraint constraint : table.plan().source().foreignKeys()) {
                ForeignKey key = ForeignKey.of(table.plan().targetName(), constraint);
                TableRun parent = runs.get(key.parent());
                if (parent == null
                        || !minRows.containsKey(key.parent())
                        || !masks(child, key.columns()).equals(masks(parent, key.referenced()))
                        || key.columns().stream().anyMatch(table.mapping().missingParents()::containsKey)) {
                    continue;
                }
                if (constraint.definition().endsWith(" NOT VALID")) {
                    notValid.add(SourceOrphans.Key.of(key));
                } else if (table.plan().managed() && plan.createsTables()) {
                    valid.add(SourceOrphans.Key.of(key));
                }
            }
        }
        return new SourceOrphans(valid, notValid, minRows, sourceRows);
    }

    /** For a short transaction: it accepts no orphans, and leaves a delete that would cause some to the last one. */
    static SourceOrphans deferring(SourceOrphans orphans) {
        return new SourceOrphans(orphans.valid(), orphans.notValid(), Map.of(), new SourceOrphans.SourceRows() {
            @Override
            public boolean includeAny(ForeignKey key, SourceOrphans.Children children) {
                if (orphans.keepsChildren(key, children)) {
                    throw new ViolationsException(List.of(), null);
                }
                return false;
            }
        });
    }

    private static List<List<String>> masks(TableRun table, List<String> columns) {
        return columns.stream()
                .map(column -> table.masks().stream()
                        .filter(mask ->
                                mask.column().equals(column) && !mask.rule().equals("keep"))
                        .map(AppliedMask::rule)
                        .toList())
                .toList();
    }
}
