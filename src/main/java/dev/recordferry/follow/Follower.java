package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.follow.FollowerState.Phase;
import dev.recordferry.follow.position.LeaseLostException;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A running follower of one MongoDB collection. The listener's thread keeps the JVM alive until it stops. */
public final class Follower implements RunningFollower {
    private static final Duration LISTENER_STOP_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration READER_STOP_TIMEOUT = Duration.ofSeconds(2);

    private final FollowerConfig config;
    private final boolean waitsForServer;
    private final PositionStore store;
    private final EventQueue queue;
    private final FollowerErrors errors;
    private final EventDispatcher dispatcher;
    private final Thread readerThread;
    private final Thread listenerThread;
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Optional<FerryException>> ended = new CompletableFuture<>();
    private final AtomicBoolean ending = new AtomicBoolean();

    private Follower(FollowerConfig config, boolean waitsForServer) {
        this.config = config;
        this.waitsForServer = waitsForServer;
        store = config.positions();
        queue = new EventQueue(config.queue);
        errors = new FollowerErrors(config);
        dispatcher = new EventDispatcher(config, store, queue, errors);
        readerThread = new Thread(this::read, "follower-read-" + config.address.namespace());
        readerThread.setDaemon(true);
        listenerThread = new Thread(this::deliver, "follower-" + config.address.namespace());
        listenerThread.setDaemon(false);
    }

    /**
     * Starts following, and returns once the starting position is saved: every later write will be delivered.
     *
     * @throws FerryException if the server or the position cannot be used
     */
    public static Follower run(FollowerConfig config) {
        Follower follower = new Follower(config, false).begin();
        if (!follower.started.join()) {
            follower.throwIfFailed();
        }
        return follower;
    }

    /** As {@link #run(FollowerConfig)}, with the property keys of docs/follower.md. */
    public static Follower run(Properties properties, FollowerListener listener) {
        return run(FollowerProperties.read(properties).listener(listener).build());
    }

    /** Returns at once, and waits in the background for a server that is not up yet. Any failure comes from {@link #await}. */
    public static Follower launch(FollowerConfig config) {
        return new Follower(config, true).begin();
    }

    private Follower begin() {
        readerThread.start();
        listenerThread.start();
        return this;
    }

    /** Waits until the follower has stopped, and throws the {@link FerryException} that stopped it, if any. */
    public void await() throws InterruptedException {
        await(Duration.ofNanos(Long.MAX_VALUE));
    }

    /** As {@link #await()}, but returns false if it is still running after this long. */
    public boolean await(Duration timeout) throws InterruptedException {
        if (!endsWithin(timeout)) {
            return false;
        }
        throwIfFailed();
        return true;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenStopped(Runnable action) {
        ended.thenRun(action);
    }

    @Override
    public FollowerState state() {
        FollowerPosition position = dispatcher.position;
        return FollowerState.of(phase(position), dispatcher.events.get(), position, errors.last);
    }

    private Phase phase(@Nullable FollowerPosition position) {
        if (ended.isDone()) {
            return ended.join().isPresent() ? Phase.FAILED : Phase.STOPPED;
        } else if (dispatcher.retrying) {
            return Phase.RETRYING;
        } else if (errors.inOutage) {
            return Phase.RECONNECTING;
        } else if (position == null) {
            return Phase.STARTING;
        }
        return config.initialExport && !position.exported() ? Phase.EXPORTING : Phase.FOLLOWING;
    }

    @Override
    public void stop() {
        dispatcher.stop();
    }

    /**
     * Stops after the current event, and saves the position. A listener that takes over ten seconds more is
     * interrupted, and its event is delivered again at the next start. A failure is thrown by {@link #await}, not here.
     */
    @Override
    public void close() {
        stop();
        if (Thread.currentThread().equals(listenerThread)) {
            return;
        }
        boolean interrupted = false;
        try {
            endsWithin(LISTENER_STOP_TIMEOUT);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (end(null)) {
            listenerThread.interrupt();
        }
        ended.join();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void read() {
        try (FollowedCollection source = config.connect()) {
            synchronized (store) {
                if (!config.dryRun && !ending.get()) {
                    store.lock();
                }
            }
            Optional<FollowerPosition> saved = store.read();
            FollowerPosition start = waitsForServer
                    ? errors.retryOutages(() -> startPosition(source, saved))
                    : startPosition(source, saved);
            dispatcher.begin(start);
            store.saveError(null);
            started.complete(true);
            new EventReader(config, source, queue, errors, start, saved.isPresent()).run();
        } catch (InterruptedException stopped) {
            // Only end() interrupts this thread.
        } catch (RuntimeException | Error e) {
            dispatcher.failWhenDrained(explain(e));
        }
    }

    private FollowerPosition startPosition(FollowedCollection source, Optional<FollowerPosition> saved) {
        FollowerPosition start = saved.orElseGet(source::now);
        source.probe(start);
        if (!source.exists()) {
            config.report.line("There is no collection " + config.address + " yet. Waiting for it.");
        }
        if (saved.isEmpty()) {
            config.report.line("There is no position in " + store.location() + ", so this is a first start: "
                    + (config.initialExport ? "the existing documents, then " : "")
                    + "the changes from now on.");
        }
        return start;
    }

    private void deliver() {
        try {
            dispatcher.run();
            end(null);
        } catch (InterruptedException | RuntimeException | Error e) {
            end(explain(e));
        }
    }

    /** Saves the position and releases all resources. Returns false if another thread was first. */
    private boolean end(@Nullable FerryException cause) {
        if (ending.getAndSet(true)) {
            return false;
        }
        FerryException failure = cause;
        try {
            dispatcher.save();
        } catch (FerryException e) {
            failure = Objects.requireNonNullElse(cause, e);
        }
        try {
            if (failure != null && !(failure instanceof LeaseLostException)) {
                errors.record(failure.problem());
                store.saveError(failure.problem().encode());
                if (waitsForServer || started.isDone()) {
                    config.report.error("Stopped. " + failure.getMessage());
                }
            }
        } finally {
            store.close();
            stopReading();
            ended.complete(Optional.ofNullable(failure));
            started.complete(false);
        }
        return true;
    }

    private void stopReading() {
        readerThread.interrupt();
        try {
            readerThread.join(READER_STOP_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private FerryException explain(Throwable failure) {
        FatalError.report(failure);
        if (ExceptionUtils.indexOfType(failure, OutOfMemoryError.class) >= 0) {
            return new FerryException(
                    "Java ran out of heap, most likely on a very large document",
                    "Give it more with -Xmx (in JAVA_OPTS for the launcher).",
                    failure);
        } else if (FatalError.in(failure) != null) {
            // An Error's message may quote a document.
            return FerryException.explain(failure);
        } else if (failure instanceof MongoException e) {
            return config.explain(e);
        }
        Problem unknown = Problem.of("The follower or its listener failed");
        return failure instanceof FerryException explained
                ? explained
                : new FerryException(unknown.details(ExceptionUtils.getRootCauseMessage(failure)), failure);
    }

    private boolean endsWithin(Duration timeout) throws InterruptedException {
        try {
            ended.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private void throwIfFailed() {
        Optional<FerryException> failure = ended.join();
        if (failure.isPresent()) {
            throw failure.get();
        }
    }
}
