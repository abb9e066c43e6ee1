package dev.recordferry.app;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.app.cluster.Cluster;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.pipeline.ThisHost;
import dev.recordferry.app.schedule.ScheduledJob;
import dev.recordferry.config.ClusterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.camel.Route;
import org.jspecify.annotations.Nullable;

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

    /** The job factory is called for each pipeline that is scheduled on this host. */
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
                pipeline.startIn(routes);
                schedules.jobs.add(jobs.apply(pipeline, report));
            }
        }
        int triggers = schedules.jobs.stream()
                .mapToInt(job -> job.pipeline().settings().cron().size())
                .sum();
        for (ScheduledJob job : schedules.jobs) {
            Pipeline pipeline = job.pipeline();
            job.report()
                    .line("Scheduled " + pipeline.description() + "; next at "
                            + Wording.time(pipeline.nextRun().orElseThrow()) + ".");
            List<Route> fired = routes.schedule(pipeline.id(), pipeline.settings(), job, triggers);
            if (cluster.isPresent() && pipeline.settings().taskHost() == null) {
                schedules
                        .node(cluster.get(), routes, reports)
                        .share(pipeline.id(), pipeline.description(), fired, job.report());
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
            node = new Cluster(settings, ClusterFiring.class, reports.apply("cluster"));
            routes.beforeClosing(node::close);
        }
        return node;
    }

    /** Starts no more runs, and waits for those in progress. Returns whether they ended in time. */
    public boolean stop(Duration timeout) {
        unshared.forEach(ScheduledJob::stop);
        Instant deadline = Instant.now().plus(timeout);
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
