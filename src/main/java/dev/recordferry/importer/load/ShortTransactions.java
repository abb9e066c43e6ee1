package dev.recordferry.importer.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Target;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Applies rows in transactions of at most {@code batchSize} records: upserts from parents to children, then deletes from
 * children to parents. What cannot stand alone waits for the last transaction, which also advances the ledger.
 */
final class ShortTransactions {
    private record Pile(TableName table, Operation operation) {}

    private final Target target;
    private final int batchSize;
    private final Scratch scratch;
    private final FirstFailure failure;
    private final Map<Pile, Spool> piles = new ConcurrentHashMap<>();
    private final Map<Pile, Spool> waiting = new HashMap<>();
    private final WriteCounts tally = new WriteCounts();
    private final Runnable beforeApplying;
    private boolean committed;

    /** @param beforeApplying stages what each transaction needs beside its rows */
    ShortTransactions(Target target, int batchSize, Scratch scratch, FirstFailure failure, Runnable beforeApplying) {
        this.beforeApplying = beforeApplying;
        this.target = target;
        this.batchSize = batchSize;
        this.scratch = scratch;
        this.failure = failure;
    }

    void stage(TableMapping destination, Operation operation, List<byte[]> lines) {
        lines.forEach(piles.computeIfAbsent(
                new Pile(destination.target().name(), operation), pile -> new Spool(scratch))::add);
    }

    boolean committed() {
        return committed;
    }

    /** Leaves the last transaction's rows staged. */
    Map<TableName, RowWriter.Counts> commitAllButTheLast(List<TableMapping> destinations) {
        List<TableMapping> parentsFirst = parentsFirst(destinations);
        Set<TableName> together = together(destinations);
        for (TableMapping destination : parentsFirst) {
            commitInParts(
                    destination,
                    Operation.UPSERT,
                    together.contains(destination.target().name()));
        }
        Collections.reverse(parentsFirst);
        for (TableMapping destination : parentsFirst) {
            // A row that is still to move away from a parent would be taken along by that parent's ON DELETE rule.
            boolean wait = waitsForChild(destination, destinations)
                    || together.contains(destination.target().name());
            commitInParts(destination, Operation.DELETE, wait);
        }
        for (TableMapping destination : destinations) {
            for (Operation operation : List.of(Operation.UPSERT, Operation.DELETE)) {
                Spool left = waiting.get(new Pile(destination.target().name(), operation));
                if (left != null) {
                    try (LineReader lines = left.read()) {
                        stageUpTo(destination, operation, lines, Long.MAX_VALUE, line -> {});
                    }
                }
            }
        }
        return tally.counts();
    }

    private void commitInParts(TableMapping destination, Operation operation, boolean allWait) {
        Pile pile = new Pile(destination.target().name(), operation);
        Spool all = piles.get(pile);
        if (all == null || all.count() == 0) {
            return;
        }
        if (allWait) {
            waiting.put(pile, all);
            return;
        }
        try (LineReader lines = all.read()) {
            for (long done = 0; done < all.count(); done += batchSize) {
                failure.check();
                try (Spool part = new Spool(scratch)) {
                    stageUpTo(destination, operation, lines, batchSize, part::add);
                    if (!tryToCommit()) {
                        part.read().forEach(waiting.computeIfAbsent(pile, first -> new Spool(scratch))::add);
                    }
                }
            }
        }
    }

    /** Never with sourceWins: what blocks a part may be a row that a later part moves or deletes. */
    private boolean tryToCommit() {
        try {
            beforeApplying.run();
            Map<TableName, RowWriter.Counts> applied = target.writer().apply(false, line -> {});
            target.commit();
            applied.forEach(tally::add);
        } catch (ViolationsException notAlone) {
            target.rollback();
            return false;
        }
        committed = true;
        CrashPoint.AFTER_SHORT_TRANSACTION.pass();
        return true;
    }

    private void stageUpTo(
            TableMapping destination, Operation operation, LineReader lines, long most, Consumer<byte[]> copy) {
        AtomicLong left = new AtomicLong(most);
        LineReader limited = () -> left.getAndDecrement() > 0 ? lines.next() : null;
        Layout layout = operation.layout(destination.source());
        for (Batch batch = Batch.take(layout, operation, limited, 0);
                !batch.rows().isEmpty();
                batch = Batch.take(layout, operation, limited, 0)) {
            List<byte[]> staged = batch.rows().stream().map(Row::line).toList();
            staged.forEach(copy);
            target.writer().stage(destination, operation, staged);
        }
    }

    /** Whether rows wait in any table that an ON DELETE rule could reach from this one. */
    private boolean waitsForChild(TableMapping parent, List<TableMapping> destinations) {
        Set<TableName> reached = new HashSet<>(Set.of(parent.target().name()));
        for (int known = 0; known < reached.size(); ) {
            known = reached.size();
            destinations.stream()
                    .filter(child ->
                            child.target().foreignKeys().stream().anyMatch(key -> reached.contains(key.references())))
                    .forEach(child -> reached.add(child.target().name()));
        }
        return waiting.keySet().stream()
                .anyMatch(pile -> pile.operation() == Operation.UPSERT && reached.contains(pile.table()));
    }

    /**
     * Tables whose rows are right only when seen all at once: one without a key; one that is referred to by other
     * columns than its key, whose values may move between rows; one that {@code missingParent} may change, whose parents
     * may be yet to come; and one whose key the target may take for equal to a deleted one that is spelled otherwise.
     */
    private static Set<TableName> together(List<TableMapping> destinations) {
        List<Constraint> references = destinations.stream()
                .flatMap(destination -> destination.target().foreignKeys().stream())
                .toList();
        Set<TableName> together = new HashSet<>();
        for (TableMapping destination : destinations) {
            Set<String> key =
                    destination.keyColumns().stream().map(Column::name).collect(toSet());
            if (key.isEmpty()
                    || !destination.missingParents().isEmpty()
                    || references.stream()
                            .anyMatch(reference -> destination.target().name().equals(reference.references())
                                    && !key.equals(Set.copyOf(reference.referencedColumns())))
                    || !destination.keyColumns().stream().allMatch(Column::spelledOneWay)) {
                together.add(destination.target().name());
            }
        }
        return together;
    }

    /** In a cycle, whichever comes first by name is taken for the parent. */
    private static List<TableMapping> parentsFirst(List<TableMapping> destinations) {
        Map<TableName, TableMapping> left = new TreeMap<>();
        destinations.forEach(destination -> left.put(destination.target().name(), destination));
        List<TableMapping> ordered = new ArrayList<>();
        destinations.forEach(destination -> visit(destination.target().name(), left, ordered));
        return ordered;
    }

    private static void visit(TableName table, Map<TableName, TableMapping> left, List<TableMapping> ordered) {
        TableMapping destination = left.remove(table);
        if (destination != null) {
            destination.target().foreignKeys().forEach(key -> visit(requireNonNull(key.references()), left, ordered));
            ordered.add(destination);
        }
    }
}
