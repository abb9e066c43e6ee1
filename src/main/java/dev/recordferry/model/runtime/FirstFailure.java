package dev.recordferry.model.runtime;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Batch;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The error that ended a run. Camel's splitter and aggregator carry on after an error, or swallow it, so it is kept
 * here, where readers see it and stop, and where the step that would publish or commit looks first.
 */
public final class FirstFailure {
    private final AtomicReference<@Nullable Throwable> first = new AtomicReference<>();

    /** Those of unfinished readers. A failed route may never come back to them, and other runs would wait for their memory. */
    private final Set<RowBudget.Share> shares = ConcurrentHashMap.newKeySet();

    public void record(Throwable failure) {
        first.compareAndSet(null, failure);
        FatalError.report(failure);
        shares.forEach(RowBudget.Share::close);
    }

    /** Also true after a {@link FatalError} elsewhere in the process. */
    public boolean happened() {
        Error fatal = FatalError.get();
        if (fatal != null && first.get() == null) {
            record(fatal);
        }
        return first.get() != null;
    }

    public Optional<Throwable> get() {
        return happened() ? Optional.ofNullable(first.get()) : Optional.empty();
    }

    /** Ends the caller, if the run has failed. */
    public void check() {
        if (happened()) {
            throw new FerryException("The run has failed.", first.get());
        }
    }

    /**
     * Iterates until the source gives null, or the run fails. What the source throws is recorded. Nothing is taken from
     * it before it is asked for.
     */
    public <T> Iterator<T> until(Supplier<@Nullable T> source) {
        return until(source, () -> {});
    }

    /** @param abandon lets go of the source, if the run fails before it has ended */
    private <T> Iterator<T> until(Supplier<@Nullable T> source, Runnable abandon) {
        Queue<Source<T>> open = new ArrayDeque<>(List.of(new Source<>(source, abandon)));
        return new Iterator<>() {
            private @Nullable T ahead;

            @Override
            public boolean hasNext() {
                if (ahead == null && !open.isEmpty()) {
                    try {
                        ahead = happened() ? null : open.element().next().get();
                    } catch (RuntimeException | Error e) {
                        record(e);
                    }
                    if (ahead == null) {
                        // Camel keeps a finished iterator until the whole split ends, so it must not keep its source.
                        end(open.remove());
                    }
                }
                return ahead != null;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                T taken = requireNonNull(ahead);
                ahead = null;
                return taken;
            }
        };
    }

    private record Source<T>(Supplier<@Nullable T> next, Runnable abandon) {}

    private void end(Source<?> source) {
        if (happened()) {
            try {
                source.abandon().run();
            } catch (RuntimeException e) {
                record(e);
            }
        }
    }

    /**
     * Batches of these lines, as with {@link #until}. The reader is closed when it ends, or the run fails: another may wait
     * for its connection.
     *
     * <p>Camel's splitter takes the next batch before it sends one on. So an empty batch follows each that has a large row,
     * and that row has left the route by the time its share of the {@link RowBudget} is given back and another is read.
     */
    public Iterator<Batch> batches(
            Layout layout, Operation operation, LineReader lines, int origin, LongConsumer taken) {
        RowBudget.Share share = new RowBudget.Share(layout, this::check);
        shares.add(share);
        AtomicBoolean afterLargeRow = new AtomicBoolean();
        Runnable close = () -> {
            share.close();
            shares.remove(share);
            lines.close();
        };
        return until(
                () -> {
                    if (afterLargeRow.getAndSet(false)) {
                        return new Batch(layout.table(), operation, List.of(), origin);
                    }
                    Batch batch = share.take(operation, lines, origin);
                    if (batch.rows().isEmpty()) {
                        close.run();
                        return null;
                    }
                    afterLargeRow.set(share.holdsMemory());
                    taken.accept(batch.rows().size());
                    return batch;
                },
                close);
    }
}
