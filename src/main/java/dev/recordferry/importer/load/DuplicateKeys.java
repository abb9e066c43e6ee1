package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Spool;
import java.util.List;
import java.util.Map;

/**
 * When a table gets another key, several of the target's rows may share a value of it, and an upsert would update them
 * all. They are deleted before the load, which brings the one that the source has.
 */
record DuplicateKeys(ImportAttempt attempt, WriteCounts written) {
    void delete(Map<TableName, TableMapping> mappings) {
        for (PlannedTable table : attempt.plan().tables()) {
            TableMapping mapping = mappings.get(table.sourceName());
            if (mapping != null
                    && mapping.sameEngine()
                    && mapping.keep() == null
                    && isRekeyed(table)
                    && isSafe(table)) {
                delete(table, mapping);
            }
        }
    }

    private static boolean isRekeyed(PlannedTable table) {
        Table applied = table.applied();
        List<String> key = table.source().key();
        return applied != null
                && table.replaced()
                && !key.isEmpty()
                && !applied.key().equals(key)
                && applied.columnNames().containsAll(key);
    }

    /** A filter has a say in every delete, and a delete could cascade to children that no run brings back. */
    private boolean isSafe(PlannedTable table) {
        return attempt.context().filters().names().isEmpty()
                && attempt.target().schema().tables().stream()
                        .flatMap(child -> child.foreignKeys().stream())
                        .noneMatch(key -> table.targetName().equals(key.references()));
    }

    private void delete(PlannedTable table, TableMapping mapping) {
        RowWriter writer = attempt.target().writer();
        try (Spool duplicates = new Spool(attempt.scratch())) {
            try (DigestSet seen = new DigestSet(attempt.scratch(), table.records());
                    DigestSet repeated = new DigestSet(attempt.scratch(), 0);
                    LineReader keys = writer.keys(mapping)) {
                keys.filter(key -> !seen.add(key) && repeated.add(key)).forEach(duplicates::add);
            }
            if (duplicates.count() == 0) {
                return;
            }
            try (LineReader keys = duplicates.read()) {
                writer.stageAll(mapping, Operation.DELETE, keys);
            }
        }
        writer.apply(false, line -> {}).forEach(written::add);
    }
}
