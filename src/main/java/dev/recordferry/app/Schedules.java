package dev.recordferry.app;

import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Outcome;
import dev.recordferry.model.Report;
import dev.recordferry.model.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.camel.component.quartz.QuartzComponent;
import org.quartz.CronScheduleBuilder;
import org.quartz.TriggerBuilder;

/** The running schedules of some pipelines. */
public final class Schedules {
    private final List<Job> jobs = new ArrayList<>();
    private volatile boolean stopping;

    private Schedules() {}

    public static Schedules none() {
        return new Schedules();
    }

    public boolean isEmpty() {
        return jobs.isEmpty();
    }

    static Schedules start(List<Pipeline> pipelines, Routes routes, Function<String, Report> reports) {
        Schedules schedules = new Schedules();
        for (Pipeline pipeline : pipelines) {
            PipelineSettings settings = pipeline.settings();
            Report report = reports.apply(pipeline.title());
            if (settings.cron().isEmpty()) {
                report.line("Has no cron, so it runs only by command.");
            } else if (settings.taskHost() != null && !ThisHost.is(settings.taskHost())) {
                report.line("Runs on " + settings.taskHost() + ", which is not this host.");
            } else {
                routes.start(pipeline);
                schedules.jobs.add(schedules.new Job(pipeline, report));
            }
        }
        int triggers = schedules.jobs.stream()
                .mapToInt(job -> job.pipeline.settings().cron().size())
                .sum();
        for (Job job : schedules.jobs) {
            job.report.line(
                    "Scheduled " + job.pipeline.way() + "; next at " + Words.time(next(job.pipeline.settings())) + ".");
            routes.schedule(job.pipeline, job, triggers);
        }
        if (triggers > 0) {
            routes.startSchedules();
        }
        return schedules;
    }

    /** A thread for each trigger, so that a pipeline that hangs holds up no other. */
    static QuartzComponent quartz(int threads) {
        QuartzComponent quartz = new QuartzComponent();
        quartz.setEnableJmx(false);
        quartz.setProperties(Map.of(
                "org.quartz.scheduler.instanceName", "recordferry",
                "org.quartz.threadPool.threadCount", Integer.toString(threads),
                "org.quartz.threadPool.makeThreadsDaemons", "true",
                "org.quartz.jobStore.misfireThreshold", "1000"));
        return quartz;
    }

    private static Instant next(PipelineSettings settings) {
        return settings.cron().stream()
                .map(cron ->
                        CronScheduleBuilder.cronSchedule(cron).inTimeZone(TimeZone.getTimeZone(settings.timeZone())))
                .map(schedule -> TriggerBuilder.newTrigger()
                        .withSchedule(schedule)
                        .build()
                        .getFireTimeAfter(null))
                .filter(Objects::nonNull)
                .map(Date::toInstant)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** Begins no more runs, and waits for those under way. Returns whether they ended in time. */
    public boolean stop(Duration patience) {
        stopping = true;
        Instant deadline = Instant.now().plus(patience);
        try {
            for (Job job : jobs) {
                if (!job.running.tryAcquire(
                        Duration.between(Instant.now(), deadline).toMillis(), TimeUnit.MILLISECONDS)) {
                    return false;
                }
                job.running.release();
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** What {@code routes/schedule.yaml} calls. */
    public final class Job {
        private final Pipeline pipeline;
        private final Report report;
        private final Semaphore running = new Semaphore(1);
        private String lastTrouble = "";

        private Job(Pipeline pipeline, Report report) {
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
                    : outcome.summary().replaceAll("[\\d.,]+", "")
                            + Instant.now().truncatedTo(ChronoUnit.HOURS);
            if (!trouble.equals(lastTrouble) || (outcome.good() && !outcome.quiet())) {
                report.line(outcome.summary());
            }
            lastTrouble = trouble;
        }
    }
}
