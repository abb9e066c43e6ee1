package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.position.LeaseLostException;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.MongoErrors;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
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

/**
 * A running follower of one MongoDB collection. One thread reads and another calls the listener; the second keeps the JVM
 * alive until the follower is closed or fails.
 */
public final class Follower implements RunningFollower {
    private static final Duration FOR_THE_LISTENER = Duration.ofSeconds(10);
    private static final Duration FOR_THE_READER = Duration.ofSeconds(2);

    private final FollowerConfig config;
    private final boolean patient;
    private final PositionStore store;
    private final EventQueue queue;
    private final FollowerErrors health;
    private final EventDispatcher delivery;
    private final Thread reading;
    private final Thread delivering;
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Optional<FerryException>> ended = new CompletableFuture<>();
    private final AtomicBoolean ending = new AtomicBoolean();

    private Follower(FollowerConfig config, boolean patient) {
        this.config = config;
        this.patient = patient;
        store = config.positions();
        queue = new EventQueue(config.queue);
        health = new FollowerErrors(config.report);
        delivery = new EventDispatcher(config, store, queue, health);
        reading = new Thread(this::read, "follower-read-" + config.address.namespace());
        reading.setDaemon(true);
        delivering = new Thread(this::deliver, "follower-" + config.address.namespace());
        delivering.setDaemon(false);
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
        reading.start();
        delivering.start();
        return this;
    }

    /**
     * Waits until the follower has stopped.
     *
     * @throws FerryException if a failure stopped it
     */
    public void await() throws InterruptedException {
        await(Duration.ofNanos(Long.MAX_VALUE));
    }

    /** As {@link #await()}, but returns false if it is still running after this long. */
    public boolean await(Duration patience) throws InterruptedException {
        if (!endsWithin(patience)) {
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
        FollowerPosition position = delivery.position();
        FollowerErrors.Trouble trouble = health.last();
        return new FollowerState(
                phase(position),
                delivery.events(),
                position == null ? null : position.time(),
                trouble == null ? null : trouble.message(),
                trouble == null ? null : trouble.time());
    }

    private FollowerState.Phase phase(@Nullable FollowerPosition position) {
        if (ended.isDone()) {
            return ended.join().isPresent() ? FollowerState.Phase.FAILED : FollowerState.Phase.STOPPED;
        } else if (delivery.retrying()) {
            return FollowerState.Phase.RETRYING;
        } else if (health.serverAway()) {
            return FollowerState.Phase.RECONNECTING;
        } else if (position == null) {
            return FollowerState.Phase.STARTING;
        }
        return config.initialExport && !position.exported()
                ? FollowerState.Phase.EXPORTING
                : FollowerState.Phase.FOLLOWING;
    }

    @Override
    public void stop() {
        delivery.stop();
    }

    /**
     * Stops after the event at hand, and saves the position. A listener that takes over ten seconds more is interrupted, and
     * its event comes again at the next start. A failure is not thrown here, but by {@link #await}.
     */
    @Override
    public void close() {
        stop();
        if (Thread.currentThread().equals(delivering)) {
            return;
        }
        boolean interrupted = false;
        try {
            endsWithin(FOR_THE_LISTENER);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (end(null)) {
            delivering.interrupt();
        }
        ended.join();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void read() {
        try (FollowedCollection source = new FollowedCollection(config)) {
            Optional<FollowerPosition> saved = claim();
            FollowerPosition start = reach(source, saved);
            delivery.begin(start);
            store.note(null);
            started.complete(true);
            new EventReader(config, source, queue, health, start, saved.isPresent()).run();
        } catch (InterruptedException stopped) {
            // Only end() interrupts this thread.
        } catch (RuntimeException | Error e) {
            delivery.failAtEnd(explain(e));
        }
    }

    private Optional<FollowerPosition> claim() {
        synchronized (store) {
            if (!config.dryRun && !ending.get()) {
                store.lock();
            }
        }
        return store.read();
    }

    private FollowerPosition reach(FollowedCollection source, Optional<FollowerPosition> saved)
            throws InterruptedException {
        while (true) {
            try {
                FollowerPosition start = saved.orElseGet(source::now);
                source.probe(start);
                if (!source.exists()) {
                    config.report.line("There is no collection " + config.address + " yet. Waiting for it.");
                }
                if (saved.isEmpty()) {
                    config.report.line("There is no position in " + store.place() + ", so this is a first start: "
                            + (config.initialExport ? "the existing documents, then " : "")
                            + "the changes from now on.");
                }
                return start;
            } catch (MongoException e) {
                if (!patient || !MongoErrors.isOutage(e)) {
                    throw e;
                }
                health.awaitServer(MongoErrors.explain(e, config));
            }
        }
    }

    private void deliver() {
        try {
            delivery.run();
            end(null);
        } catch (InterruptedException | RuntimeException | Error e) {
            end(explain(e));
        }
    }

    /** Saves and lets go of everything. Returns false if another thread was first. */
    private boolean end(@Nullable FerryException cause) {
        if (ending.getAndSet(true)) {
            return false;
        }
        FerryException failure = cause;
        try {
            delivery.save();
        } catch (FerryException e) {
            failure = Objects.requireNonNullElse(cause, e);
        }
        try {
            if (failure != null && !(failure instanceof LeaseLostException)) {
                health.note(failure);
                store.note(failure.getMessage());
                if (patient || started.isDone()) {
                    config.report.line("Stopped. " + failure.getMessage());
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
        reading.interrupt();
        try {
            reading.join(FOR_THE_READER.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private FerryException explain(Throwable failure) {
        FatalError.report(failure);
        if (ExceptionUtils.indexOfType(failure, OutOfMemoryError.class) >= 0) {
            return new FerryException(
                    "Java ran out of heap, most likely on a very large document. Give it more with -Xmx.", failure);
        } else if (FatalError.in(failure) != null) {
            // An Error's message may quote a document.
            return FerryException.explain(failure);
        } else if (failure instanceof MongoException e) {
            return MongoErrors.explain(e, config);
        }
        return failure instanceof FerryException explained
                ? explained
                : new FerryException(
                        "The follower or its listener failed with " + ExceptionUtils.getRootCauseMessage(failure),
                        failure);
    }

    private boolean endsWithin(Duration patience) throws InterruptedException {
        try {
            ended.get(TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS);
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
