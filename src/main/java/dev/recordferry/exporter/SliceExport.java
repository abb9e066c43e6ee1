package dev.recordferry.exporter;

import dev.recordferry.capture.Comparison;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.pack.FileChunk;
import dev.recordferry.exporter.pack.FileSplitter;
import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.stream.DataFile;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One slice of a table on its way through the route. It counts its rows at each stage. One thread works on it. */
public final class SliceExport {
    private final TableExport.Context context;
    private final TableExport table;
    private final Snapshot.Slice slice;
    private final int number;
    private final MaskStep masking;
    private final Map<Operation, FileSplitter> cutters = new EnumMap<>(Operation.class);
    private final AtomicLong read = new AtomicLong();
    private final AtomicLong compared = new AtomicLong();
    private final AtomicLong toSend = new AtomicLong();
    private final AtomicLong uploaded = new AtomicLong();
    private volatile boolean readToEnd;
    private volatile boolean packedToEnd;

    SliceExport(TableExport.Context context, TableExport table, Snapshot.Slice slice, int number) {
        this.context = context;
        this.table = table;
        this.slice = slice;
        this.number = number;
        this.masking = new MaskStep(table);
    }

    public TableName table() {
        return table.table().name();
    }

    Iterator<Batch> read() {
        context.failure().check();
        LineReader limited = slice.rows().get().thenRun(() -> readToEnd = true).filter(line -> {
            if (line.length > Limits.ROW_BYTES) {
                throw Limits.rowTooLarge(table());
            }
            return true;
        });
        Iterator<Batch> batches = context.failure()
                .batches(Layout.ofRows(table.table()), Operation.UPSERT, limited, number, count -> {
                    read.addAndGet(count);
                    context.progress().accept(count);
                });
        return table.mask().conditions().isEmpty() ? batches : detachingGroups(batches);
    }

    private static Iterator<Batch> detachingGroups(Iterator<Batch> batches) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return batches.hasNext();
            }

            @Override
            public Batch next() {
                Batch batch = batches.next();
                batch.rows().forEach(Row::detachGroups);
                return batch;
            }
        };
    }

    void mask(Batch batch) {
        masking.mask(batch);
    }

    SliceChanges keepChanged(Batch batch) {
        masking.requireMasked(batch);
        Comparison.Classified sorted = table.sort(batch);
        compared.addAndGet(batch.rows().size());
        toSend.addAndGet(sorted.changed().size() + (long) sorted.unchanged().size());
        List<Batch> batches = List.of(
                new Batch(table(), Operation.UPSERT, sorted.changed(), number),
                new Batch(table(), Operation.UNCHANGED, sorted.unchanged(), number));
        return new SliceChanges(this, batches.iterator(), false);
    }

    /** Checks first: a row that went missing on the way would be taken for deleted. */
    SliceChanges finish() {
        context.failure().check();
        requireAllCompared();
        Iterator<Batch> rest = table.sliceEnded()
                .map(left -> context.failure()
                        .batches(
                                left.operation().layout(table.table()),
                                left.operation(),
                                left.lines(),
                                number,
                                toSend::addAndGet))
                .orElse(Collections.emptyIterator());
        return new SliceChanges(this, rest, true);
    }

    Iterator<FileChunk> cut(SliceChanges changes) {
        Deque<FileChunk> ready = new ArrayDeque<>();
        return context.failure().until(() -> {
            while (ready.isEmpty() && changes.batches().hasNext()) {
                Batch batch = changes.batches().next();
                if (!batch.rows().isEmpty()) {
                    ready.addAll(cutters.computeIfAbsent(batch.operation(), this::newCutter)
                            .cut(batch.rows()));
                }
            }
            if (ready.isEmpty() && changes.last()) {
                cutters.values().forEach(cutter -> cutter.end().ifPresent(ready::add));
                cutters.clear();
                packedToEnd = true;
            }
            return ready.poll();
        });
    }

    private FileSplitter newCutter(Operation operation) {
        return new FileSplitter(
                operation.layout(table.table()),
                context.settings(),
                () -> new PackedFile(this, operation, context.scratch()));
    }

    void uploaded(DataFile file) {
        uploaded.addAndGet(file.records());
        table.add(number, file);
    }

    void requireAllAccountedFor() {
        requireAllCompared();
        if (!packedToEnd || uploaded.get() != toSend.get()) {
            throw lost(Wording.count(toSend.get(), "record") + " of " + table() + " had to be sent, but "
                    + Wording.number(uploaded.get())
                    + (packedToEnd ? " were uploaded" : " were uploaded and the table was not finished"));
        }
    }

    private void requireAllCompared() {
        if (!readToEnd) {
            throw lost(table() + " was not read to its end");
        }
        if (compared.get() != read.get()) {
            throw lost(Wording.count(read.get(), "row") + " of " + table() + " went into the route, but "
                    + Wording.number(compared.get()) + " came out");
        }
    }

    private static FerryException lost(String what) {
        return new FerryException(
                "The run does not add up: " + what + ". Nothing was published. Check your edits in routes/:"
                        + " a step must pass each batch on once, and leave a row out by calling its drop().");
    }

    @Override
    public String toString() {
        return "a slice of " + table();
    }
}
