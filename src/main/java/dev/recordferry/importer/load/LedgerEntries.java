package dev.recordferry.importer.load;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.importer.schema.SchemaSync;
import dev.recordferry.importer.schema.SequenceOffsets;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.Manifest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What one import writes in the ledger.
 *
 * @param before what stood there when it began
 */
record LedgerEntries(ImportPlan plan, Optional<Ledger.Entry> before, boolean resync, long sequenceGap) {
    /** Notes which tables were taken on and created, with no progress, so that a crash after it leads to a replay. */
    Ledger.Entry provisional() {
        ImporterState old = plan.position();
        Map<TableName, ImporterState.TableNote> notes = new TreeMap<>(old.byTable());
        plan.tables().forEach(table -> notes.put(table.source().name(), table.provisionalNote()));
        return new ImporterState(
                        ImporterState.FORMAT,
                        old.attempt(),
                        old.time(),
                        old.beganEmpty(),
                        old.definitions(),
                        old.sequenceGap(),
                        List.copyOf(notes.values()),
                        old.jumps(),
                        plan.claims())
                .entry(
                        before.map(Ledger.Entry::stream).orElse(plan.newest().stream()),
                        before.map(Ledger.Entry::run).orElse(0L));
    }

    /** For after the rows. */
    Ledger.Entry complete(SchemaSync shaping, SequenceOffsets jumps, Map<TableName, RowWriter.Counts> written) {
        Manifest newest = plan.newest();
        Map<TableName, ImporterState.TableNote> notes = new TreeMap<>();
        for (ImporterState.TableNote note : plan.position().tables()) {
            // A table that left the source comes back as a replacement, if ever, so it needs none of the runs between.
            boolean departed = newest.departed().contains(note.name());
            long run = departed ? newest.run() : resync ? ImporterState.TableNote.STALE : note.run();
            notes.put(note.name(), shaping.updated(note.at(run, departed)));
        }
        for (TableImport table : plan.tables()) {
            notes.put(
                    table.source().name(),
                    table.finalNote(
                            newest.run(),
                            written.getOrDefault(table.targetName(), RowWriter.Counts.NONE),
                            plan.createsTables()));
        }
        return new ImporterState(
                        ImporterState.FORMAT,
                        newest.attempt(),
                        newest.time(),
                        plan.position().beganEmpty(),
                        shaping.digest(),
                        sequenceGap,
                        List.copyOf(notes.values()),
                        jumps.jumps(),
                        plan.claims())
                .entry(newest.stream(), newest.run());
    }
}
