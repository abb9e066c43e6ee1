package dev.recordferry.model;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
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

    public void record(Throwable failure) {
        first.compareAndSet(null, failure);
    }

    public boolean happened() {
        return first.get() != null;
    }

    public Optional<Throwable> get() {
        return Optional.ofNullable(first.get());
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
        return new Iterator<>() {
            private @Nullable T ahead;
            private boolean ended;

            @Override
            public boolean hasNext() {
                if (ahead == null && !ended) {
                    try {
                        ahead = happened() ? null : source.get();
                    } catch (RuntimeException | VirtualMachineError e) {
                        record(e);
                    }
                    ended = ahead == null;
                    if (ended && happened()) {
                        try {
                            abandon.run();
                        } catch (RuntimeException e) {
                            record(e);
                        }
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

    /** Batches of these lines, as with {@link #until}. The reader is closed when it ends, or the run fails: another may wait for its connection. */
    public Iterator<Batch> batches(
            Layout layout, Operation operation, LineReader lines, int origin, LongConsumer taken) {
        return until(
                () -> {
                    Batch batch = Batch.take(layout, operation, lines, origin);
                    if (batch.rows().isEmpty()) {
                        lines.close();
                        return null;
                    }
                    taken.accept(batch.rows().size());
                    return batch;
                },
                lines::close);
    }
}
