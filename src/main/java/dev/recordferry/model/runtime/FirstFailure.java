package dev.recordferry.model.runtime;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The error that ended a run. Camel's splitter and aggregator carry on after an error, or swallow it, so it is kept
 * here, where readers see it and stop, and where the step that would publish or commit looks first.
 */
public final class FirstFailure {
    private final AtomicReference<@Nullable Throwable> first = new AtomicReference<>();

    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();

    public void record(Throwable failure) {
        first.compareAndSet(null, failure);
        FatalError.report(failure);
        listeners.forEach(Runnable::run);
    }

    /** Runs the listener, on the failing thread, whenever a failure is recorded. Returns the action that removes it. */
    Runnable onFailure(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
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

    /** Throws if the run has failed. */
    public void check() {
        if (happened()) {
            throw new FerryException("The run has failed", "", first.get());
        }
    }

    /**
     * Iterates until the source gives null, or the run fails. What the source throws is recorded. Nothing is taken from
     * it before it is asked for.
     */
    public <T> Iterator<T> until(Supplier<@Nullable T> source) {
        return until(source, () -> {});
    }

    /** @param abandon releases the source, if the run fails before it has ended */
    <T> Iterator<T> until(Supplier<@Nullable T> source, Runnable abandon) {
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
}
