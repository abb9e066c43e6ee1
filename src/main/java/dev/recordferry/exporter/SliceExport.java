package dev.recordferry.exporter;

import dev.recordferry.capture.Comparison;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.pack.FileSplitter;
import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.BatchReader;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.model.runtime.RouteCheck;
import dev.recordferry.stream.DataFile;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/**
 * One slice of a table on its way through the route, on one thread: read, masked, compared, packed and uploaded. It
 * counts its rows at each step, so that an edited route can neither lose a row nor skip the masks.
 */
public final class SliceExport implements Batch.Origin {
    /** Rows and keys that are to be sent. If they are the last of their slice, its files end after them. */
    public record Changes(SliceExport slice, Iterator<Batch> batches, boolean last) {
        @Override
        public String toString() {
            return "changes in " + slice;
        }
    }

    private final TableExport.Shared shared;
    private final TableExport table;
    private final Snapshot.Slice slice;
    private final Report.Progress progress;
    private final Queue<DataFile> files;
    private final Map<Operation, FileSplitter> splitters = new EnumMap<>(Operation.class);
    private final AtomicLong read = new AtomicLong();
    private final AtomicLong compared = new AtomicLong();
    private final AtomicLong toSend = new AtomicLong();
    private volatile List<Row> lastMasked = List.of();
    private volatile boolean readToEnd;
    private volatile boolean packedToEnd;

    SliceExport(TableExport.Shared shared, TableExport table, Snapshot.Slice slice, Report.Progress progress) {
        this.shared = shared;
        this.table = table;
        this.slice = slice;
        this.progress = progress;
        this.files = table.filesOfNextSlice();
    }

    /** The slice that read the batch. */
    static SliceExport of(Batch batch) {
        if (batch.origin() instanceof SliceExport slice) {
            return slice;
        }
        throw RouteCheck.EXPORT.mismatch("a batch of " + batch.table() + " did not come from the step read");
    }

    Iterator<Batch> read() {
        shared.failure().check();
        LineReader lines = slice.rows().get().thenRun(() -> readToEnd = true);
        boolean hasRowGroups = !table.mask().conditions().isEmpty();
        return batches(Operation.UPSERT, lines, batch -> {
            shared.bytes().add(bytesOf(batch));
            read.addAndGet(batch.rows().size());
            progress.advance(batch.rows().size());
            if (hasRowGroups) {
                batch.rows().forEach(Row::detachGroups);
            }
            return batch.withOrigin(this);
        });
    }

    private long bytesOf(Batch batch) {
        long bytes = 0;
        for (Row row : batch.rows()) {
            if (row.line().length > Limits.ROW_BYTES) {
                throw Limits.rowTooLarge(table.name());
            }
            bytes += row.line().length + 1L;
        }
        return bytes;
    }

    void mask(Batch batch) {
        if (table.mask().masksValues()) {
            List<Row> rows = batch.rows();
            if (!lastMasked.isEmpty() && !rows.isEmpty() && lastMasked.get(0).equals(rows.get(0))) {
                throw misrouted("passed the step mask twice");
            }
            table.masker().mask(batch);
            lastMasked = List.copyOf(rows);
        }
    }

    Changes keepChanged(Batch batch) {
        // Rows are compared by identity.
        if (table.mask().masksValues()
                && !lastMasked.equals(batch.rows())
                && !new HashSet<>(lastMasked).containsAll(batch.rows())) {
            throw misrouted("did not pass the step mask");
        }
        Comparison.Classified rows = table.classify(batch);
        compared.addAndGet(batch.rows().size());
        toSend.addAndGet(rows.changed().size() + (long) rows.unchanged().size());
        List<Batch> batches = List.of(
                new Batch(table.name(), Operation.UPSERT, rows.changed()),
                new Batch(table.name(), Operation.UNCHANGED, rows.unchanged()));
        return new Changes(this, batches.iterator(), false);
    }

    /** Checks the counts first, since a row that was lost in the route would be exported as a delete. */
    Changes finish() {
        shared.failure().check();
        requireAllCompared();
        Iterator<Batch> rest = table.finishSlice()
                .map(left -> batches(left.operation(), left.lines(), batch -> {
                    toSend.addAndGet(batch.rows().size());
                    return batch;
                }))
                .orElse(Collections.emptyIterator());
        return new Changes(this, rest, true);
    }

    private Iterator<Batch> batches(Operation operation, LineReader lines, UnaryOperator<Batch> prepare) {
        return BatchReader.read(shared.failure(), operation.layout(table.table()), operation, lines, prepare);
    }

    Iterator<PackedFile.Chunk> split(Changes changes) {
        Deque<PackedFile.Chunk> ready = new ArrayDeque<>();
        return shared.failure().until(() -> {
            while (ready.isEmpty() && changes.batches().hasNext()) {
                Batch batch = changes.batches().next();
                if (!batch.rows().isEmpty()) {
                    FileSplitter splitter = splitters.computeIfAbsent(batch.operation(), this::newSplitter);
                    ready.addAll(splitter.split(batch.rows()));
                }
            }
            if (ready.isEmpty() && changes.last()) {
                splitters.values().forEach(splitter -> splitter.end().ifPresent(ready::add));
                splitters.clear();
                packedToEnd = true;
            }
            return ready.poll();
        });
    }

    private FileSplitter newSplitter(Operation operation) {
        return new FileSplitter(
                operation.layout(table.table()),
                shared.settings(),
                () -> new PackedFile(table.name(), operation, shared.scratch(), files::add));
    }

    void requireAllUploaded() {
        requireAllCompared();
        long uploaded = files.stream().mapToLong(DataFile::records).sum();
        if (!packedToEnd || uploaded != toSend.get()) {
            throw RouteCheck.EXPORT.mismatch(Wording.count(toSend.get(), "record") + " of " + table.name()
                    + " had to be sent, but " + Wording.number(uploaded) + " were uploaded"
                    + (packedToEnd ? "" : " and the table was not finished"));
        }
    }

    private void requireAllCompared() {
        if (!readToEnd) {
            throw RouteCheck.EXPORT.mismatch(table.name() + " was not read to its end");
        }
        if (compared.get() != read.get()) {
            throw RouteCheck.EXPORT.mismatch(Wording.count(read.get(), "row") + " of " + table.name()
                    + " went into the route, but " + Wording.number(compared.get()) + " came out");
        }
    }

    private FerryException misrouted(String how) {
        return new FerryException(
                "Rows of " + table.name() + " " + how,
                "Nothing was published. In routes/export.yaml it must come once, right before keepChanged.");
    }

    @Override
    public String toString() {
        return "a slice of " + table.name();
    }
}
