package dev.recordferry.app.pipeline;

import static java.util.Objects.requireNonNull;

import dev.recordferry.app.camel.FailureRoute;
import dev.recordferry.app.camel.Routes;
import dev.recordferry.app.cluster.ClusterDatabase;
import dev.recordferry.app.notify.FollowerWatch;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.FollowerSettings;
import dev.recordferry.follow.EventLines;
import dev.recordferry.follow.Follower;
import dev.recordferry.follow.FollowerCheck;
import dev.recordferry.follow.FollowerConfig;
import dev.recordferry.follow.FollowerState;
import dev.recordferry.follow.FollowerStatus;
import dev.recordferry.follow.RunningFollower;
import dev.recordferry.follow.SharedFollower;
import dev.recordferry.follow.Undeliverable;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A follower with its route. */
public final class FollowPipeline extends Component {
    private final FollowerSettings settings;
    private final Report report;
    private final FailureRoute failures;
    private boolean failureSent;
    private volatile @Nullable FollowerWatch watch;
    private final Printer printer = new Printer();
    private final Optional<DatabaseSettings> cluster;
    private @Nullable ClusterDatabase clusterDatabase;
    private volatile @Nullable RunningFollower follower;

    public FollowPipeline(
            FollowerSettings settings,
            Optional<DatabaseSettings> cluster,
            Routes routes,
            FailureRoute failures,
            Report report) {
        super("follower", "follow", settings.name(), settings.enabled(), routes);
        this.failures = failures;
        this.settings = settings;
        this.cluster = cluster;
        this.report = report;
    }

    public FollowerSettings settings() {
        return settings;
    }

    /** For {@code follow}: throws if it cannot start, unless a cluster shares it. */
    public RunningFollower follow(PrintWriter out, boolean dryRun) {
        try {
            return start(out, dryRun || settings.dryRun(), Follower::run);
        } catch (RuntimeException e) {
            notifyOfFailure(Outcome.bad(FerryException.explain(e).problem()));
            throw e;
        }
    }

    /** For {@code run}: waits for an unreachable server. Empty if it belongs on another host. */
    public Optional<RunningFollower> launch(PrintWriter out) {
        if (settings.taskHost() != null && !ThisHost.is(settings.taskHost())) {
            report.line("Runs on " + settings.taskHost() + ", which is not this host.");
            return Optional.empty();
        }
        return Optional.of(start(out, settings.dryRun(), Follower::launch));
    }

    private RunningFollower start(PrintWriter out, boolean dryRun, Function<FollowerConfig, Follower> alone) {
        printer.out = out;
        Notifier notifier = failures.notifier();
        watch = notifier.enabled() && !dryRun ? new FollowerWatch(notifier.begin(title(), report)) : null;
        startIn(routes);
        report.line("Following " + description() + ".");
        FollowerConfig config = config().dryRun(dryRun).build();
        SharedPosition shared = shared().orElse(null);
        RunningFollower started;
        if (shared != null) {
            started = dryRun ? alone.apply(config.withReadOnlyPosition(shared)) : SharedFollower.launch(config, shared);
        } else {
            if (!dryRun) {
                inCluster().ifPresent(SharedPosition::copyToMissingFile);
            }
            started = alone.apply(config);
        }
        follower = started;
        Optional.ofNullable(watch).ifPresent(it -> it.start(started::state));
        started.whenStopped(this::sendFailure);
        return started;
    }

    /** Empty unless the nodes of a cluster share this follower. */
    private Optional<SharedPosition> shared() {
        return settings.taskHost() == null ? inCluster() : Optional.empty();
    }

    private synchronized Optional<SharedPosition> inCluster() {
        if (clusterDatabase == null) {
            clusterDatabase = cluster.map(ClusterDatabase::new).orElse(null);
        }
        return Optional.ofNullable(clusterDatabase).map(database -> new SharedPosition(settings, database));
    }

    /** At most once. Closing calls this too, so that the process does not exit while the route is running. */
    private synchronized void sendFailure() {
        state().filter(state -> state.phase() == FollowerState.Phase.FAILED && !failureSent)
                .ifPresent(state -> {
                    failureSent = true;
                    Outcome failed = Outcome.bad(requireNonNull(state.lastProblem()));
                    failures.send(title(), failed, report);
                    notifyOfFailure(failed);
                });
    }

    private void notifyOfFailure(Outcome failed) {
        Optional.ofNullable(watch).ifPresent(it -> it.failed(failed));
    }

    /** Empty unless it was started in this process. */
    public Optional<FollowerState> state() {
        return Optional.ofNullable(follower).map(RunningFollower::state);
    }

    public FollowerStatus status() {
        return FollowerStatus.of(settings, shared().orElse(null));
    }

    private FollowerConfig.Builder config() {
        return FollowerConfig.builder(settings)
                .report(report)
                .listener(new EventLines(settings.collection(), this::send));
    }

    private void send(String operation, String id, String line) {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        routes.send(id(), line, Map.of("operation", operation, "id", id), failure::set);
        if (failure.get() != null) {
            Undeliverable permanent = ExceptionUtils.throwableOfType(failure.get(), Undeliverable.class);
            throw permanent != null ? permanent : new IllegalStateException(failure.get());
        }
    }

    @Override
    public String description() {
        return "the collection " + settings.collection() + " of "
                + settings.database().describe();
    }

    @Override
    Map<String, Object> beans() {
        return Map.of(id(), printer);
    }

    @Override
    public Outcome check() {
        startIn(routes);
        FollowerConfig config = config().build();
        return FollowerCheck.run(shared().map(config::withReadOnlyPosition).orElse(config));
    }

    public void stop() {
        Optional.ofNullable(follower).ifPresent(RunningFollower::stop);
    }

    public void close() {
        Optional.ofNullable(watch).ifPresent(FollowerWatch::close);
        Optional.ofNullable(follower).ifPresent(RunningFollower::close);
        synchronized (this) {
            Optional.ofNullable(clusterDatabase).ifPresent(ClusterDatabase::close);
            clusterDatabase = null;
        }
        sendFailure();
    }

    /** What {@code routes/follow.yaml} calls. */
    public static final class Printer {
        private volatile @Nullable PrintWriter out;

        private Printer() {}

        /** Returns only when the line has left this process. */
        public void print(String line) {
            PrintWriter writer = requireNonNull(out);
            writer.println(line);
            if (writer.checkError()) {
                throw new Undeliverable(Problem.of("Standard output is closed or full")
                        .remedy("The next start begins with the event that could not be printed."));
            }
        }
    }
}
