package dev.recordferry.importer.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Target;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKeyGraph;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Applies rows in transactions of at most {@code batchSize} records: upserts from parents to children, then deletes
 * from children to parents. A part that violates a constraint on its own is deferred to the last transaction, which
 * also advances the ledger.
 */
final class ShortTransactions {
    private record Group(TableName table, Operation operation) {}

    private final ImportAttempt attempt;
    private final Target target;
    private final int batchSize;
    private final Map<Group, Spool> spooled = new ConcurrentHashMap<>();
    private final Map<Group, Spool> deferred = new HashMap<>();
    private final WriteCounts written = new WriteCounts();

    private boolean committed;

    ShortTransactions(ImportAttempt attempt, int batchSize) {
        this.attempt = attempt;
        this.target = attempt.target();
        this.batchSize = batchSize;
    }

    void stage(TableMapping mapping, Operation operation, List<byte[]> lines) {
        lines.forEach(spooled.computeIfAbsent(
                new Group(mapping.target().name(), operation), group -> new Spool(attempt.scratch()))::add);
    }

    boolean committed() {
        return committed;
    }

    /**
     * Leaves the last transaction's rows staged.
     *
     * @param beforeApplying runs in each transaction, after its rows are staged
     */
    Map<TableName, RowWriter.Counts> commitAllButTheLast(List<TableMapping> mappings, Runnable beforeApplying) {
        Map<TableName, TableMapping> tables = new LinkedHashMap<>();
        mappings.forEach(mapping -> tables.put(mapping.target().name(), mapping));
        ForeignKeyGraph graph =
                ForeignKeyGraph.of(mappings.stream().map(TableMapping::target).toList());
        List<TableMapping> ordered = new ArrayList<>();
        graph.parentsFirst(tables.keySet()).forEach(name -> ordered.add(requireNonNull(tables.get(name))));
        for (TableMapping table : ordered) {
            commitInParts(table, Operation.UPSERT, isIndivisible(table, graph), beforeApplying);
        }
        Collections.reverse(ordered);
        // What their deletes cascade to is checked in the last transaction.
        Set<TableName> cut = new SubsetCascadeCheck(attempt).tables();
        for (TableMapping table : ordered) {
            // A row that has yet to move to another parent would be caught by its old parent's ON DELETE cascade.
            boolean defer = isIndivisible(table, graph)
                    || graph.withDescendants(List.of(table.target().name())).stream()
                            .anyMatch(child ->
                                    cut.contains(child) || deferred.containsKey(new Group(child, Operation.UPSERT)));
            commitInParts(table, Operation.DELETE, defer, beforeApplying);
        }
        for (TableMapping table : mappings) {
            for (Operation operation : List.of(Operation.UPSERT, Operation.DELETE)) {
                Spool left = deferred.get(new Group(table.target().name(), operation));
                if (left != null) {
                    try (LineReader lines = left.read()) {
                        stageUpTo(table, operation, lines, Long.MAX_VALUE, line -> {});
                    }
                }
            }
        }
        return written.counts();
    }

    private void commitInParts(TableMapping mapping, Operation operation, boolean defer, Runnable beforeApplying) {
        Group group = new Group(mapping.target().name(), operation);
        Spool all = spooled.get(group);
        if (all == null || all.count() == 0) {
            return;
        }
        if (defer) {
            deferred.put(group, all);
            return;
        }
        try (LineReader lines = all.read()) {
            for (long done = 0; done < all.count(); done += batchSize) {
                attempt.failure().check();
                try (Spool part = new Spool(attempt.scratch())) {
                    stageUpTo(mapping, operation, lines, batchSize, part::add);
                    if (!tryToCommit(beforeApplying)) {
                        part.read()
                                .forEach(deferred.computeIfAbsent(group, first -> new Spool(attempt.scratch()))::add);
                    }
                }
            }
        }
    }

    /** Never with sourceWins: a conflicting row may be one that a later part moves or deletes. */
    private boolean tryToCommit(Runnable beforeApplying) {
        try {
            beforeApplying.run();
            Map<TableName, RowWriter.Counts> applied = target.writer().apply(false, line -> {});
            target.commit();
            applied.forEach(written::add);
        } catch (ViolationsException needsOtherRows) {
            target.rollback();
            return false;
        }
        committed = true;
        CrashPoint.AFTER_SHORT_TRANSACTION.reached();
        return true;
    }

    private void stageUpTo(
            TableMapping mapping, Operation operation, LineReader lines, long most, Consumer<byte[]> copy) {
        AtomicLong left = new AtomicLong(most);
        target.writer().stageAll(mapping, operation, () -> {
            byte[] line = left.getAndDecrement() > 0 ? lines.next() : null;
            if (line != null) {
                copy.accept(line);
            }
            return line;
        });
    }

    /**
     * Whether a table's rows must be applied in one transaction: it has no key; it is virtual; it is referenced by other columns than
     * its key, whose values may move between rows; {@code missingParent} applies to it, and its parents may be yet to
     * come; or the target may treat a new key as equal to a deleted one with different text.
     */
    private static boolean isIndivisible(TableMapping table, ForeignKeyGraph graph) {
        Set<String> key = table.keyColumns().stream().map(Column::name).collect(toSet());
        return key.isEmpty()
                || VirtualTables.isVirtual(table.target().name())
                || !table.missingParents().isEmpty()
                || graph.to(table.target().name()).stream()
                        .anyMatch(reference -> !key.equals(Set.copyOf(reference.referenced())))
                || !table.keyColumns().stream().allMatch(Column::hasCanonicalText);
    }
}
