package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Schedules;
import dev.recordferry.app.monitor.StatusServer;
import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.follow.RunningFollower;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that stay up until they are told to stop. */
final class DaemonCommands {
    private DaemonCommands() {}

    @Command(
            name = "run",
            description =
                    "Runs scheduled exports and imports, and followers, until stopped. With http.port, serves the status page.")
    static final class Run extends PipelineCommand {
        @Override
        public Integer call() throws InterruptedException {
            var settings = main.settings();
            boolean printsEvents = settings.followers().values().stream()
                    .anyMatch(follower -> follower.enabled() && (name == null || name.equals(follower.name())));
            Console console = printsEvents ? main.console().onStandardError() : main.console();
            try (Ferry ferry = new Ferry(settings, console::log);
                    StatusServer server = settings.http()
                            .map(http -> new StatusServer(http, ferry, name, console.log("recordferry")))
                            .orElse(null)) {
                Schedules schedules = ferry.schedule(name);
                try (ShutdownHook ignored = ShutdownHook.drain(ferry, schedules, console.log("recordferry"))) {
                    List<RunningFollower> running = new ArrayList<>();
                    for (FollowPipeline follower : ferry.components(name, FollowPipeline.class)) {
                        follower.launch(main.console().out()).ifPresent(running::add);
                    }
                    // One follower's failure ends nothing else, so the process ends only when nothing is left.
                    boolean staysUp = server != null || running.isEmpty() || !schedules.isEmpty();
                    awaitStopped(running, staysUp ? Integer.MAX_VALUE : running.size(), schedules);
                    return ferry.stopFollowers() ? 0 : 1;
                }
            }
        }
    }

    @Command(
            name = "follow",
            description = "Prints each change of a MongoDB collection, or sends it to your route, until stopped.")
    static final class Follow extends PipelineCommand {
        @Option(names = "--dry-run", description = "Delivers the events without saving the position.")
        boolean dryRun;

        @Override
        public Integer call() throws InterruptedException {
            Console console = main.console().onStandardError();
            try (Ferry ferry = new Ferry(main.settings(), console::log)) {
                List<FollowPipeline> followers = ferry.followers(name);
                Report report = console.log("recordferry");
                if (followers.isEmpty()) {
                    report.line("None is enabled, so there is nothing to do.");
                    return 0;
                }
                ferry.failures().load();
                try (ShutdownHook ignored = ShutdownHook.drain(ferry, Schedules.none(), report)) {
                    List<RunningFollower> running = followers.stream()
                            .map(follower -> follower.follow(main.console().out(), dryRun))
                            .toList();
                    awaitStopped(running, 1, Schedules.none());
                    return ferry.stopFollowers() ? 0 : 1;
                }
            }
        }
    }

    /** Waits for this many followers to stop. After an Error on any thread, lets runs report it, and throws. */
    private static void awaitStopped(List<RunningFollower> followers, int howMany, Schedules schedules)
            throws InterruptedException {
        CountDownLatch ended = new CountDownLatch(1);
        AtomicInteger left = new AtomicInteger(howMany);
        followers.forEach(follower -> follower.whenStopped(() -> {
            if (left.decrementAndGet() == 0) {
                ended.countDown();
            }
        }));
        FatalError.whenReported(ended::countDown);
        ended.await();
        Error fatal = FatalError.get();
        if (fatal != null) {
            schedules.stop(ShutdownHook.ABORT_TIMEOUT);
            throw FerryException.explain(fatal);
        }
    }
}
