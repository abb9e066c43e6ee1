package dev.recordferry.exporter;

import dev.recordferry.capture.Comparison;
import dev.recordferry.capture.LoggedChanges;
import dev.recordferry.capture.StateEntryWriter;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.TransferModes;
import dev.recordferry.exporter.plan.VersionCapture;
import dev.recordferry.exporter.subset.Subset;
import dev.recordferry.masking.table.RowMasker;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.UserType;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.StateWriter;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One table in a run: its masks, its comparison with the previous run, and the files of its slices. */
final class TableExport {
    /** What all tables of a run share. With {@code customRoutes}, the user's own steps may drop rows. */
    record Shared(
            ExporterSettings settings,
            RunPlan plan,
            List<UserType> types,
            boolean customRoutes,
            Subset subset,
            VersionCapture versions,
            BytesRead bytes,
            StateReader state,
            Scratch scratch,
            FirstFailure failure) {}

    private static final int PREVIEWED = 3;

    private final Table table;
    private final TableMask mask;
    private final RowMasker masker;
    private final List<String> preview = new CopyOnWriteArrayList<>();
    private final TableRun.Mode mode;
    private final TableState previousState;
    private final Comparison comparison;
    private final UniqueChecks checks;
    private final @Nullable String fingerprint;

    /** Null unless only the rows that were written since the last export are read. */
    private final VersionCapture.@Nullable Filtered filtered;

    private final Runnable afterLastSlice;
    private final List<Snapshot.Slice> slices;
    private final AtomicInteger openSlices;
    private final List<Queue<DataFile>> filesBySlice = new ArrayList<>();
    private final LongAdder dropped = new LongAdder();
    private final LongAdder read = new LongAdder();
    private final boolean unfiltered;
    private final boolean cutInSubset;
    private final @Nullable Long minRowsBefore;

    /** @param changedKeys in parts; null unless the log lists all of them */
    TableExport(
            Shared shared,
            TableMask mask,
            @Nullable TableRun before,
            Snapshot snapshot,
            @Nullable String where,
            @Nullable List<Spool> changedKeys) {
        this.table = mask.table();
        this.mask = mask;
        this.masker = mask.masker(shared.scratch());
        this.unfiltered = where == null && shared.plan().since() == null;
        this.cutInSubset = where != null && !shared.subset().counts().tables().isEmpty();
        this.minRowsBefore = before == null ? null : before.minRows();
        this.mode = TransferModes.of(
                table, shared.types(), shared.plan(), mask.changedSince(before == null ? List.of() : before.masks()));
        this.previousState = before == null || mode == TableRun.Mode.REPLACE ? TableState.NONE : before.state();
        this.fingerprint = shared.versions().fingerprint(name());
        ComparisonChoice.Chosen chosen = new ComparisonChoice(
                        shared, mask, mode, previousState, fingerprint, this::maskKey)
                .choose(snapshot, where, changedKeys, before == null);
        this.comparison = chosen.comparison();
        this.slices = chosen.slices();
        this.filtered = chosen.filtered();
        this.openSlices = new AtomicInteger(slices.size());
        boolean checksAtSource = filtered != null && !filtered.slices().isEmpty();
        this.checks = new UniqueChecks(
                shared, mask, estimatedRows() + (checksAtSource ? previousState.entries() : 0), checksAtSource);
        this.afterLastSlice = checksAtSource ? () -> checks.checkAtSource(snapshot, where, masker) : () -> {};
    }

    private byte[] maskKey(byte[] key) {
        if (!mask.masksValues()) {
            return key;
        }
        Row row = new Row(Layout.ofKeys(table), key);
        masker.mask(new Batch(table.name(), Operation.DELETE, List.of(row)));
        return row.line();
    }

    /** None if the source says that nothing changed. */
    List<Snapshot.Slice> slices() {
        return slices;
    }

    long estimatedRows() {
        return slices.stream().mapToLong(Snapshot.Slice::estimatedRows).sum();
    }

    TableName name() {
        return table.name();
    }

    Table table() {
        return table;
    }

    TableMask mask() {
        return mask;
    }

    RowMasker masker() {
        return masker;
    }

    /** The masked columns of its first few rows. */
    List<String> preview() {
        return preview.stream().limit(PREVIEWED).toList();
    }

    Comparison.Classified classify(Batch batch) {
        List<Row> kept = batch.kept();
        if (mask.masksValues() && preview.size() < PREVIEWED) {
            kept.stream().limit(PREVIEWED).forEach(row -> preview.add(mask.preview(row.line())));
        }
        dropped.add(batch.rows().size() - (long) kept.size());
        read.add(kept.size());
        if (filtered == null) {
            checks.check(kept);
        }
        return comparison.classify(batch);
    }

    /** What is left to send, if that was the table's last slice. */
    Optional<Comparison.Remainder> finishSlice() {
        if (openSlices.decrementAndGet() > 0) {
            return Optional.empty();
        }
        if (rowsRead() > 0) {
            afterLastSlice.run();
        }
        return Optional.of(comparison.finish());
    }

    /** Where a slice puts its uploaded files. Slices must ask in their order. */
    Queue<DataFile> filesOfNextSlice() {
        Queue<DataFile> files = new ConcurrentLinkedQueue<>();
        filesBySlice.add(files);
        return files;
    }

    TableRun.Mode mode() {
        boolean keylessChanged = table.key().isEmpty()
                && filtered == null
                && !Objects.equals(comparison.state().digest(), previousState.digest());
        return keylessChanged ? TableRun.Mode.REPLACE : mode;
    }

    boolean changed() {
        return mode() != TableRun.Mode.CHANGES || records(Operation.UPSERT) + records(Operation.DELETE) > 0;
    }

    long records(Operation operation) {
        return files().stream()
                .filter(file -> file.operation() == operation)
                .mapToLong(DataFile::records)
                .sum();
    }

    long records() {
        return files().stream().mapToLong(DataFile::records).sum();
    }

    long rowsRead() {
        return read.sum() + dropped();
    }

    long dropped() {
        return dropped.sum();
    }

    /** In the order of the rows at the source. */
    List<DataFile> files() {
        return filesBySlice.stream().flatMap(Queue::stream).toList();
    }

    /** Stores its new state, and describes it for the manifest. */
    TableRun storeState(StateWriter writer, @Nullable String logMark) {
        TableState state = slices.isEmpty() && !comparison.state().base()
                ? previousState.withFingerprint(fingerprint)
                : store(comparison.state(), writer);
        return new TableRun(
                table.name(), mode(), files(), state, mask.describe(), logMark, minRows(), cutInSubset ? true : null);
    }

    private TableState store(Comparison.State state, StateWriter writer) {
        int shards = state.base() ? Math.max(1, state.rows().size()) : previousState.shardCount();
        List<TableState.Segment> base = state.base() ? new ArrayList<>() : previousState.base();
        List<TableState.Segment> deltas = state.base() ? List.of() : previousState.deltas();
        for (StateEntryWriter.Frames frames : state.entries()) {
            if (state.base()) {
                TableState.Segment segment = writer.add(frames.file(), frames.entries());
                base.add(shards == 1 ? segment : segment.inShard(frames.shard()));
            } else {
                deltas = writer.append(deltas, frames.file(), frames.entries());
            }
        }
        return new TableState(base, deltas, state.digest(), fingerprint, shards == 1 ? null : shards, state.rows());
    }

    /** The log does not tell an insert from an update, so only its deletes are counted. */
    private @Nullable Long minRows() {
        if (!unfiltered || dropped() > 0) {
            return null;
        }
        if (comparison instanceof LoggedChanges) {
            return minRowsBefore == null ? null : Math.max(read.sum(), minRowsBefore - records(Operation.DELETE));
        }
        return filtered == null ? read.sum() : filtered.rows().getAsLong();
    }
}
