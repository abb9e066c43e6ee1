package dev.recordferry.app.schedule;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.app.cluster.Cluster;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.config.ClusterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.camel.Route;
import org.apache.camel.component.quartz.QuartzComponent;
import org.jspecify.annotations.Nullable;
import org.quartz.CronScheduleBuilder;
import org.quartz.TriggerBuilder;

/** The running schedules of some pipelines. */
public final class Schedules {
    private final List<ScheduledJob> jobs = new ArrayList<>();
    private final List<ScheduledJob> unshared = new ArrayList<>();
    private @Nullable Cluster node;

    private Schedules() {}

    public static Schedules none() {
        return new Schedules();
    }

    public boolean isEmpty() {
        return jobs.isEmpty();
    }

    /** @param jobs makes the job of a pipeline that is scheduled here */
    public static Schedules start(
            List<Pipeline> pipelines,
            Optional<ClusterSettings> cluster,
            Routes routes,
            Function<String, Report> reports,
            BiFunction<Pipeline, Report, ScheduledJob> jobs) {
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
                schedules.jobs.add(jobs.apply(pipeline, report));
            }
        }
        int triggers = schedules.jobs.stream()
                .mapToInt(job -> job.pipeline().settings().cron().size())
                .sum();
        for (ScheduledJob job : schedules.jobs) {
            job.report()
                    .line("Scheduled " + job.pipeline().way() + "; next at "
                            + Wording.time(next(job.pipeline().settings())) + ".");
            List<Route> fired = routes.schedule(job.pipeline(), job, triggers);
            if (cluster.isPresent() && job.pipeline().settings().taskHost() == null) {
                schedules.node(cluster.get(), routes, reports).share(job, fired);
            } else {
                schedules.unshared.add(job);
            }
        }
        if (schedules.node != null) {
            schedules.node.start();
        }
        if (triggers > 0) {
            routes.startSchedules();
        }
        return schedules;
    }

    private Cluster node(ClusterSettings settings, Routes routes, Function<String, Report> reports) {
        if (node == null) {
            node = new Cluster(settings, reports.apply("cluster"));
            routes.beforeClosing(node::close);
        }
        return node;
    }

    /** A thread for each trigger, so that a pipeline that hangs holds up no other. */
    public static QuartzComponent quartz(int threads) {
        QuartzComponent quartz = new QuartzComponent();
        quartz.setEnableJmx(false);
        quartz.setProperties(Map.of(
                "org.quartz.scheduler.instanceName", "recordferry",
                "org.quartz.threadPool.threadCount", Integer.toString(threads),
                "org.quartz.threadPool.makeThreadsDaemons", "true",
                "org.quartz.jobStore.misfireThreshold", "1000"));
        return quartz;
    }

    public static Instant next(PipelineSettings settings) {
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
        unshared.forEach(ScheduledJob::stop);
        Instant deadline = Instant.now().plus(patience);
        try {
            if (node != null && !node.stop(deadline)) {
                return false;
            }
            for (ScheduledJob job : unshared) {
                if (!job.awaitIdle(deadline)) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
