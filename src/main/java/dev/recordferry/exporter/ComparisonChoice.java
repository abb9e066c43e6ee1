package dev.recordferry.exporter;

import dev.recordferry.capture.Comparison;
import dev.recordferry.capture.FilteredScan;
import dev.recordferry.capture.KeyShards;
import dev.recordferry.capture.KeyedScan;
import dev.recordferry.capture.KeylessScan;
import dev.recordferry.capture.LoggedChanges;
import dev.recordferry.capture.RowDigests;
import dev.recordferry.capture.ShardedIndex;
import dev.recordferry.capture.StateIndex;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.VersionCapture;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.runtime.EarliestDateFilter;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.storage.scratch.Spool;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Chooses which rows of a table are read, and how they are compared with the previous run. */
record ComparisonChoice(
        TableExport.Shared shared,
        TableMask mask,
        TableRun.Mode mode,
        TableState previousState,
        @Nullable String fingerprint,
        UnaryOperator<byte[]> maskKey) {
    /** @param filtered null unless only the rows that were written since the last export are read */
    record Chosen(Comparison comparison, List<Snapshot.Slice> slices, VersionCapture.@Nullable Filtered filtered) {}

    /** @param changedKeys in parts; null unless the log lists all of them */
    Chosen choose(Snapshot snapshot, @Nullable String where, @Nullable List<Spool> changedKeys, boolean isNew) {
        RowDigests digests = new RowDigests(shared.plan().seed());
        Supplier<StateIndex> index =
                () -> new StateIndex(shared.scratch(), shared.state().entries(previousState), previousState.entries());
        VersionCapture.Filtered filtered = shared.versions().filtered(table().name());
        if (filtered != null && suffices(filtered)) {
            SourceKeys keys =
                    new SourceKeys(snapshot, shared.versions(), filtered, mask, where, maskKey, shared.bytes());
            Comparison comparison = new FilteredScan(
                    table().name(), digests, shardedIndex(), previousState.rows(), keys, shared.scratch());
            // Deletes are looked for after the last slice, so there must be one.
            List<Snapshot.Slice> slices = filtered.slices().isEmpty() && !isUntouched(filtered)
                    ? List.of(new Snapshot.Slice(0, () -> () -> null))
                    : filtered.slices();
            // The loops over a state of integer keys are optimised in any case.
            boolean hashesState = !slices.isEmpty() && !hasIntegerKey();
            JitPolicy.expect(estimatedRows(slices) / 5 + (hashesState ? rowsLikeIndexingState() : 0));
            return new Chosen(comparison, slices, filtered);
        }
        if (changedKeys != null
                && mode == TableRun.Mode.CHANGES
                && (changedKeys.isEmpty() || !previousState.needsCompaction())) {
            LoggedChanges logged = new LoggedChanges(
                    table(), digests, maskKey, shared.customRoutes() ? index : null, shared.scratch());
            JitPolicy.expect(changedKeys.stream().mapToLong(Spool::count).sum()
                    + (shared.customRoutes() ? rowsLikeIndexingState() : 0));
            return new Chosen(logged, logged.slices(changedKeys, snapshot), null);
        }
        List<Snapshot.Slice> slices = shared.subset().slices(table(), where, mask.conditions());
        long estimate = estimatedRows(slices);
        // A table that was never analyzed seems empty.
        JitPolicy.expect(mode == TableRun.Mode.CHANGES && !isNew ? estimate : Long.MAX_VALUE);
        return new Chosen(scan(digests, index, isNew, estimate), slices, null);
    }

    private static long estimatedRows(List<Snapshot.Slice> slices) {
        return slices.stream().mapToLong(Snapshot.Slice::estimatedRows).sum();
    }

    /** Indexing an entry is a fraction of the work for a row. */
    private long rowsLikeIndexingState() {
        return previousState.entries() / 4;
    }

    private boolean hasIntegerKey() {
        return table().keyColumns().stream()
                .limit(1)
                .anyMatch(first -> first.type().holds(DataType.Kind.INTEGER));
    }

    private Table table() {
        return mask.table();
    }

    /** A table without a key is compared as a whole, and a new base needs all rows. */
    private boolean suffices(VersionCapture.Filtered filtered) {
        return isUntouched(filtered) || (!table().key().isEmpty() && !previousState.needsCompaction());
    }

    private boolean isUntouched(VersionCapture.Filtered now) {
        String digest = previousState.digest();
        List<Long> before = digest == null ? previousState.rows() : List.of(RowDigests.rowsIn(digest));
        return now.slices().isEmpty()
                && !before.isEmpty()
                && before.stream().mapToLong(Long::longValue).sum()
                        == now.rows().getAsLong();
    }

    private ShardedIndex shardedIndex() {
        Function<TableState, ShardedIndex.Entries> fetch =
                part -> new ShardedIndex.Entries(shared.state().entries(part), part.entries());
        return new ShardedIndex(
                new KeyShards(previousState.shardCount()),
                shard -> fetch.apply(previousState.baseOf(shard)),
                () -> fetch.apply(previousState.deltasAlone()),
                shared.scratch(),
                shared.settings().pipeline().jobs());
    }

    private Comparison scan(RowDigests digests, Supplier<StateIndex> index, boolean isNew, long estimate) {
        RunPlan plan = shared.plan();
        boolean resend = mode != TableRun.Mode.CHANGES;
        if (table().key().isEmpty()) {
            return new KeylessScan(resend ? null : previousState.digest(), plan.full(), digests, shared.scratch());
        }
        PipelineSettings pipeline = shared.settings().pipeline();
        Predicate<Row> leftOut =
                EarliestDateFilter.of(table(), pipeline.timestampColumn(), plan.since(), pipeline.timeZone());
        boolean newBase = resend || plan.full() || isNew || previousState.needsCompaction();
        long rows = Math.max(
                estimate,
                previousState.rows().stream().mapToLong(Long::longValue).sum());
        KeyShards shards = newBase ? KeyShards.forRows(rows) : new KeyShards(previousState.shardCount());
        KeyedScan.Plan scan =
                new KeyedScan.Plan(resend, plan.full(), newBase, leftOut, fingerprint == null ? null : shards);
        return new KeyedScan(table().name(), scan, digests, index, shared.scratch());
    }
}
