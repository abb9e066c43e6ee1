package dev.recordferry.follow;

import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Hands the queue's events to the listener. The position moves only here, and only when the listener has returned. */
final class EventDispatcher {
    private static final int ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(125);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    private final FollowerConfig config;
    private final PositionStore store;
    private final EventQueue queue;
    private final FollowerErrors health;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final AtomicLong events = new AtomicLong();
    private volatile @Nullable FollowerPosition position;
    private volatile @Nullable FerryException readFailure;
    private volatile boolean retrying;
    private volatile long savedAt = System.nanoTime();
    private @Nullable FollowerPosition saved;

    EventDispatcher(FollowerConfig config, PositionStore store, EventQueue queue, FollowerErrors health) {
        this.config = config;
        this.store = store;
        this.queue = queue;
        this.health = health;
    }

    /** Saves where it begins. Call it before anything is queued. */
    void begin(FollowerPosition start) {
        position = start;
        save();
    }

    /** Returns when told to stop. */
    void run() throws InterruptedException {
        while (!stopping()) {
            FerryException failure = readFailure;
            if (failure != null && queue.isEmpty()) {
                throw failure;
            }
            if (deliverBundle()) {
                queue.remove();
            }
            saveIfDue();
        }
    }

    private boolean deliverBundle() throws InterruptedException {
        List<Event> bundle = queue.peek(BETWEEN_LOOKS);
        for (Event event : bundle) {
            Event.Call call = event.call();
            if (call != null && !deliver(call)) {
                return false;
            }
            FollowerPosition before = position;
            position = event.after();
            if (before != null && before.exported() != event.after().exported()) {
                save();
            } else {
                saveIfDue();
            }
        }
        return !bundle.isEmpty();
    }

    /** Returns false if it was told to stop before the listener took the event. */
    private boolean deliver(Event.Call call) throws InterruptedException {
        for (int attempt = 1; !stopping(); attempt++) {
            store.requireLocked();
            try {
                call.on(config.listener);
                events.incrementAndGet();
                if (attempt > 1) {
                    retrying = false;
                }
                return true;
            } catch (Undeliverable e) {
                throw e;
            } catch (Exception e) {
                // Camel wraps a route's Error, which must not be retried.
                Error error = FatalError.in(e);
                if (error != null) {
                    throw error;
                }
                failed(e, attempt);
            }
        }
        return false;
    }

    private void failed(Exception e, int attempt) throws InterruptedException {
        String what = ExceptionUtils.getRootCauseMessage(e).lines().findFirst().orElse("");
        if (attempt == ATTEMPTS) {
            throw new FerryException(
                    "An event could not be delivered in " + ATTEMPTS + " attempts: " + what
                            + "\nMend the listener or the route, and start again: that event comes first.",
                    e);
        }
        retrying = true;
        health.note(new FerryException("An event could not be delivered: " + what));
        if (attempt == 1) {
            config.report.line("Trying an event again after " + what);
        }
        stop.await(FIRST_PAUSE.toMillis() << (attempt - 1), TimeUnit.MILLISECONDS);
    }

    private void saveIfDue() {
        if (System.nanoTime() - savedAt >= config.interval.toNanos()) {
            save();
        }
    }

    synchronized void save() {
        FollowerPosition reached = position;
        if (reached != null && !reached.equals(saved)) {
            store.save(reached);
            saved = reached;
        }
        savedAt = System.nanoTime();
    }

    /** Ends {@link #run} with this, after the events that are queued. */
    void failAtEnd(FerryException failure) {
        readFailure = failure;
    }

    void stop() {
        stop.countDown();
    }

    boolean stopping() {
        return stop.getCount() == 0;
    }

    boolean retrying() {
        return retrying;
    }

    long events() {
        return events.get();
    }

    @Nullable
    FollowerPosition position() {
        return position;
    }
}
