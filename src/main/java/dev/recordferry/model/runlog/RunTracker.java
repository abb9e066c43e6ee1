package dev.recordferry.model.runlog;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** A report that passes everything on, and turns the phases, progress and waits of a run into an {@link ActiveRun}. */
public final class RunTracker implements Report {
    /** Most runs end sooner, and so store nothing. */
    private static final Duration FIRST_STORE = Duration.ofSeconds(2);

    private static final Duration BETWEEN_STORES = Duration.ofSeconds(5);
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

    /** The phase of a run that has announced none. */
    public static final String STARTING = "Starting";

    private record Phase(String name, long total, String unit, LongAdder done) {
        Phase(String name) {
            this(name, 0, "", new LongAdder());
        }
    }

    private final Report report;
    private volatile Phase phase = new Phase(STARTING);
    private volatile String waitingFor = "";

    /** Cuts the storing thread's pause short. */
    private volatile Semaphore wakeUp = new Semaphore(0);

    public RunTracker(Report report) {
        this.report = report;
    }

    /**
     * Follows one run until the result is closed.
     *
     * @param store called on a thread of its own, every few seconds and when a wait begins; if it fails, that is logged and the run goes on
     */
    public Tracking track(Instant began, Consumer<ActiveRun> store) {
        phase = new Phase(STARTING);
        waitingFor = "";
        wakeUp = new Semaphore(0);
        return new Tracking(began, store, wakeUp);
    }

    private ActiveRun describe(Instant began) {
        Phase now = phase;
        return new ActiveRun(began, now.name, now.done.sum(), now.total, now.unit, waitingFor, Instant.now());
    }

    @Override
    public void line(String text) {
        report.line(text);
    }

    @Override
    public void error(String text) {
        report.error(text);
    }

    @Override
    public void detail(String text) {
        report.detail(text);
    }

    @Override
    public void phase(String name) {
        phase = new Phase(name);
        waitingFor = "";
        report.phase(name);
    }

    @Override
    public void waiting(String sentence) {
        // What is in brackets is the database's address, and the user and the host of a lock's holder.
        waitingFor = sentence.replaceAll(" \\([^)]*\\)", "");
        wakeUp.release();
        report.waiting(sentence);
    }

    @Override
    public void resumed() {
        waitingFor = "";
        report.resumed();
    }

    @Override
    public Progress progress(String step, long total, String unit) {
        Phase counted = new Phase(step, total, unit, new LongAdder());
        phase = counted;
        waitingFor = "";
        Progress shown = report.progress(step, total, unit);
        return new Progress() {
            @Override
            public void advance(long rows) {
                counted.done.add(rows);
                shown.advance(rows);
            }

            @Override
            public void close() {
                shown.close();
            }
        };
    }

    /** The thread that stores one run's state. */
    public final class Tracking implements AutoCloseable {
        private final Semaphore wakeUp;
        private final Thread thread;
        private volatile boolean ended;

        private Tracking(Instant began, Consumer<ActiveRun> store, Semaphore wakeUp) {
            this.wakeUp = wakeUp;
            thread = new Thread(() -> storeUntilEnded(began, store), "run-tracker");
            thread.setDaemon(true);
            thread.start();
        }

        private void storeUntilEnded(Instant began, Consumer<ActiveRun> store) {
            try {
                Duration pause = FIRST_STORE;
                while (isStillRunningAfter(pause)) {
                    try {
                        store.accept(describe(began));
                    } catch (RuntimeException e) {
                        report.detail("Cannot record the run's progress. "
                                + FerryException.explain(e).getMessage());
                    }
                    pause = BETWEEN_STORES;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        private boolean isStillRunningAfter(Duration pause) throws InterruptedException {
            boolean unused = wakeUp.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
            return !ended;
        }

        /** Waits for a store that has begun. It is not interrupted, which would close an embedded database. */
        @Override
        public void close() {
            ended = true;
            wakeUp.release();
            try {
                thread.join(LONGEST_CLOSE.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
