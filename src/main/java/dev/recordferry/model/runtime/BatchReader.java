package dev.recordferry.model.runtime;

import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Splits lines into batches for a route, within the {@link RowBudget}.
 *
 * <p>Camel's splitter takes the next batch before it sends one on. So an empty batch follows each that has a large row,
 * and that row has left the route by the time its memory is returned and another is read.
 */
public final class BatchReader {
    private final Layout layout;
    private final Operation operation;
    private final LineReader lines;
    private final RowBudget.Share memory;
    private final Runnable removeListener;
    private boolean afterLargeRow;

    private BatchReader(FirstFailure failure, Layout layout, Operation operation, LineReader lines) {
        this.layout = layout;
        this.operation = operation;
        this.lines = lines;
        this.memory = new RowBudget.Share(layout, failure::check);
        // A failed route may never ask for the next batch, and other runs would wait for this memory.
        this.removeListener = failure.onFailure(memory::close);
    }

    /**
     * Closes the lines when they end or the run fails, since another reader may be waiting for their connection.
     *
     * @param prepare sees each batch before the route does
     */
    public static Iterator<Batch> read(
            FirstFailure failure, Layout layout, Operation operation, LineReader lines, UnaryOperator<Batch> prepare) {
        BatchReader reader = new BatchReader(failure, layout, operation, lines);
        return failure.until(() -> reader.next().map(prepare).orElse(null), reader::close);
    }

    private Optional<Batch> next() {
        if (afterLargeRow) {
            afterLargeRow = false;
            return Optional.of(new Batch(layout.table(), operation, List.of()));
        }
        Batch batch = memory.take(operation, lines);
        if (batch.rows().isEmpty()) {
            close();
            return Optional.empty();
        }
        afterLargeRow = memory.holdsMemory();
        return Optional.of(batch);
    }

    private void close() {
        memory.close();
        removeListener.run();
        lines.close();
    }
}
