package dev.recordferry.app;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Outcome;
import dev.recordferry.model.Report;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** What {@code routes/schedule.yaml} calls. */
public final class Job {
    private final Pipeline pipeline;
    private final Report report;
    private final Semaphore running = new Semaphore(1);
    private volatile boolean stopping;
    private String lastTrouble = "";

    Job(Pipeline pipeline, Report report) {
        this.pipeline = pipeline;
        this.report = report;
    }

    /** Never throws: the next time comes whatever happened. The same trouble is told once, not every second. */
    public void fire() {
        if (!running.tryAcquire()) {
            return;
        }
        try {
            if (!stopping) {
                tell(outcome());
            }
        } finally {
            running.release();
        }
    }

    private Outcome outcome() {
        try {
            return pipeline.runScheduled();
        } catch (RuntimeException | VirtualMachineError e) {
            return Outcome.bad("Failed. " + FerryException.explain(e).getMessage());
        }
    }

    private void tell(Outcome outcome) {
        String trouble = outcome.good()
                ? ""
                : outcome.summary().replaceAll("[\\d.,]+", "") + Instant.now().truncatedTo(ChronoUnit.HOURS);
        if (!trouble.equals(lastTrouble) || (outcome.good() && !outcome.quiet())) {
            report.line(outcome.summary());
        }
        lastTrouble = trouble;
    }

    Pipeline pipeline() {
        return pipeline;
    }

    Report report() {
        return report;
    }

    /** Begins no more runs. */
    void stop() {
        stopping = true;
    }

    /** Returns whether no run is under way, by this time at the latest. */
    boolean awaitIdle(Instant deadline) throws InterruptedException {
        boolean idle =
                running.tryAcquire(Duration.between(Instant.now(), deadline).toMillis(), TimeUnit.MILLISECONDS);
        if (idle) {
            running.release();
        }
        return idle;
    }
}
