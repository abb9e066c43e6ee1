package dev.recordferry.app.schedule;

import dev.recordferry.app.camel.Failure;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What {@code routes/schedule.yaml} calls. */
public final class ScheduledJob {
    private final Pipeline pipeline;
    private final Report report;
    private final LastRuns runs;
    private final Consumer<Outcome> onFailure;
    private final Supplier<Notifier.Run> notifications;
    private final Semaphore running = new Semaphore(1);
    private volatile boolean stopping;
    private String lastFailureKey = "";

    public ScheduledJob(
            Pipeline pipeline,
            Report report,
            LastRuns runs,
            Consumer<Outcome> onFailure,
            Supplier<Notifier.Run> notifications) {
        this.notifications = notifications;
        this.runs = runs;
        this.onFailure = onFailure;
        this.pipeline = pipeline;
        this.report = report;
    }

    /** Never throws, so that the schedule continues. A repeated failure is logged once an hour. */
    public void fire() {
        if (!running.tryAcquire()) {
            return;
        }
        try {
            if (!stopping && FatalError.get() == null) {
                run();
            }
        } finally {
            running.release();
        }
    }

    private void run() {
        Notifier.Run notification = notifications.get();
        Instant began = Instant.now();
        Outcome outcome;
        RunEntry run;
        try {
            outcome = pipeline.runScheduled();
            run = RunEntry.of(began, outcome, 0, 0, "", List.of());
        } catch (RuntimeException | Error e) {
            FatalError.report(e);
            outcome = Outcome.bad(FerryException.explain(e).problem());
            run = RunEntry.failed(began, outcome.problems());
            report.detail(Failure.stackTrace(e));
        }
        runs.add(pipeline, run);
        log(outcome, (run.result() == RunEntry.Result.FAILED ? "Failed. " : "") + outcome.summary());
        notification.ended(outcome);
    }

    private void log(Outcome outcome, String text) {
        String failureKey = outcome.good()
                ? ""
                : text.replaceAll("[\\d.,]+", "") + Instant.now().truncatedTo(ChronoUnit.HOURS);
        if (failureKey.equals(lastFailureKey) && (outcome.quiet() || !outcome.good())) {
            report.detail(text);
        } else if (outcome.good()) {
            report.line(text);
        } else {
            report.error(text);
            onFailure.accept(outcome);
        }
        lastFailureKey = failureKey;
    }

    /** Starts no more runs. */
    public void stop() {
        stopping = true;
    }

    /** Waits until no run is in progress. Returns false if the deadline comes first. */
    public boolean awaitIdle(Instant deadline) throws InterruptedException {
        boolean idle =
                running.tryAcquire(Duration.between(Instant.now(), deadline).toMillis(), TimeUnit.MILLISECONDS);
        if (idle) {
            running.release();
        }
        return idle;
    }
}
