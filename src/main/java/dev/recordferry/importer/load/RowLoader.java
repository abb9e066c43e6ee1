package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.CrashPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Stages the batches that come out of the route, and then applies them all to the target's tables. */
public record RowLoader(PreparedImport prepared) {
    /**
     * Before the first row: digests the tables that get all their rows again. Kept rows are told from the source's by
     * what is staged, and short transactions could not be taken back, so with either all rows are staged.
     */
    public void compareWithTarget() {
        ImportAttempt attempt = prepared.attempt();
        if (!prepared.keep().applies() && prepared.shortTransactions().isEmpty()) {
            tables().forEach(table -> table.compareWithTarget(writer(), attempt.scratch()));
        }
    }

    /** Whether an attempt that stages the matching rows too may end otherwise, or report other violations. */
    public boolean needsAllRows(Throwable failure) {
        return (failure instanceof MatchingRows.AllRowsNeeded || failure instanceof ViolationsException)
                && tables().flatMap(table -> table.matching().stream()).anyMatch(MatchingRows::anyLeftOut);
    }

    public void stage(Batch batch) {
        TableLoad table = prepared.table(batch.table());
        List<byte[]> accepted = table.accept(batch);
        if (batch.operation() == Operation.UPSERT) {
            prepared.sequences().watch(batch.table(), accepted);
        }
        List<byte[]> lines = table.converter().toTarget(batch.operation(), accepted);
        if (batch.operation() == Operation.UPSERT && table.matching().isPresent()) {
            lines = table.matching()
                    .get()
                    .differing(lines, batch.rows().stream().anyMatch(Row::keyChanged));
        }
        if (prepared.shortTransactions().isPresent()) {
            prepared.shortTransactions().get().stage(table.mapping(), batch.operation(), lines);
        } else if (!lines.isEmpty()) {
            writer().stage(table.mapping(), batch.operation(), lines);
        }
        prepared.counts().staged(batch.rows().size());
        prepared.progress().advance(batch.rows().size());
    }

    /** Applies the rows, completes the DDL, moves the sequences and runs {@code afterImport}. The last transaction stays open for the ledger. */
    public AppliedImport apply(AfterImport afterImport) {
        ImportAttempt attempt = prepared.attempt();
        prepared.progress().close();
        prepared.counts().requireAllStaged();
        CrashPoint.AFTER_STAGING.reached();
        prepared.sequences().requireSourceBelow();
        requireAllConverted();
        try (ExportedChildren children = new ExportedChildren(prepared)) {
            write(OrphanPolicy.of(attempt.plan(), prepared.tables().values(), children));
        }
        WriteCounts written = prepared.written();
        Set<TableName> changed = changedTables(written.counts());
        boolean runsFiles = !changed.isEmpty() || prepared.schema().changesDefinitions();
        Map<TableName, Long> scripted = new HashMap<>();
        // Constraints that are added only after the commit are checked by complete(), which must see the files' rows.
        boolean completesFirst = attempt.target().schema().transactional();
        if (runsFiles && !completesFirst) {
            scripted.putAll(afterImport.run(prepared));
        }
        prepared.schema().complete();
        prepared.sequences().move(attempt.options().dryRun());
        if (runsFiles && completesFirst) {
            scripted.putAll(afterImport.run(prepared));
        }
        changed.addAll(scripted.keySet());
        prepared.schema().refreshViews(changed);
        return new AppliedImport(prepared, written.counts(), scripted);
    }

    private void write(SourceOrphans orphans) {
        ImportAttempt attempt = prepared.attempt();
        WriteCounts written = prepared.written();
        if (prepared.shortTransactions().isPresent()) {
            prepared.schema().completeEarly();
            attempt.commitEntryBeforeRows();
            List<TableMapping> mappings = tables().map(TableLoad::mapping).toList();
            ShortTransactions transactions = prepared.shortTransactions().get();
            transactions
                    .commitAllButTheLast(mappings, () -> beforeApplying(OrphanPolicy.deferring(orphans)))
                    .forEach(written::add);
        } else if (prepared.protocol().needsEntryBeforeRows(attempt.plan())) {
            attempt.commitEntryBeforeRows();
        }
        tables().filter(TableLoad::clears).map(TableLoad::mapping).forEach(writer()::stageClearing);
        beforeApplying(orphans);
        ImportContext context = attempt.context();
        Map<TableName, RowWriter.Counts> applied =
                writer().apply(context.settings().sourceWins(), context.report());
        for (TableLoad table : prepared.tables().values()) {
            RowWriter.Counts counts =
                    applied.getOrDefault(table.mapping().target().name(), RowWriter.Counts.NONE);
            table.matching().ifPresent(rows -> rows.requireUnaffected(counts));
        }
        new SubsetCascadeCheck(attempt).requireNoCascades(prepared.tables().values(), applied);
        applied.forEach(written::add);
    }

    /** With the tables that only a cascade touched, and those whose columns were altered. */
    private Set<TableName> changedTables(Map<TableName, RowWriter.Counts> written) {
        Set<TableName> changed = new HashSet<>();
        written.forEach((name, counts) -> {
            if (counts.inserted() + counts.updated() + counts.deleted() + counts.cascaded() + counts.displaced() > 0) {
                changed.add(name);
            }
        });
        // An earlier attempt may have committed these rows in short transactions, and then failed.
        boolean mayBeReplay = prepared.shortTransactions().isPresent();
        for (PlannedTable table : prepared.attempt().plan().tables()) {
            if (table.resync() || table.redefined() || (mayBeReplay && table.records() > 0)) {
                changed.add(table.targetName());
            }
        }
        return changed;
    }

    /**
     * Reports the values that could not be converted, with those that the writer finds too large. Its other violations
     * are ignored, since they may be caused by the rows that were left out.
     */
    private void requireAllConverted() {
        List<Violation> violations = new ArrayList<>();
        tables().forEach(table -> violations.addAll(table.converter().violations()));
        if (violations.isEmpty()) {
            return;
        }
        try {
            writer().apply(false, line -> {});
        } catch (ViolationsException more) {
            more.violations().stream()
                    .filter(violation -> violation.kind() == Violation.Kind.VALUE)
                    .forEach(violations::add);
        }
        throw new ViolationsException(violations, null);
    }

    /** A parent's delete may cascade to a table with no changes of its own, whose settings must then apply. */
    private void beforeApplying(SourceOrphans orphans) {
        writer().acceptOrphans(orphans);
        tables().map(TableLoad::mapping)
                .filter(mapping ->
                        mapping.keep() != null || !mapping.missingParents().isEmpty())
                .forEach(writer()::registerTable);
    }

    private Stream<TableLoad> tables() {
        return prepared.tables().values().stream();
    }

    private RowWriter writer() {
        return prepared.attempt().target().writer();
    }
}
