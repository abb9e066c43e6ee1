package dev.recordferry.app.notify;

import dev.recordferry.follow.FollowerState;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Gives a follower, which has no runs, their outcomes: an outage that lasts is a failure, and following again a success. */
public final class FollowerWatch implements AutoCloseable {
    /** Longer than an election in a replica set. */
    private static final Duration OUTAGE = Duration.ofSeconds(30);

    /** So that a follower that fails at each start never seems to recover. */
    private static final Duration STEADY = Duration.ofSeconds(5);

    /** How often a state that lasts is passed on again, for a reminder or a message that the webhook did not take. */
    private static final Duration AGAIN = Duration.ofMinutes(1);

    private enum Health {
        UNKNOWN,
        WORKING,
        RETRYING
    }

    private final Notifier.Run run;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(BasicThreadFactory.builder()
                    .namingPattern("follower-watch")
                    .daemon(true)
                    .build());
    private Health health = Health.UNKNOWN;
    private Instant due = Instant.MAX;

    public FollowerWatch(Notifier.Run run) {
        this.run = run;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void start(Supplier<FollowerState> state) {
        timer.scheduleWithFixedDelay(() -> observe(state.get(), Instant.now()), 0, 1, TimeUnit.SECONDS);
    }

    synchronized void observe(FollowerState state, Instant now) {
        Health current = switch (state.phase()) {
            case EXPORTING, FOLLOWING -> Health.WORKING;
            case RETRYING, RECONNECTING -> Health.RETRYING;
            case STARTING, STANDBY, STOPPED, FAILED -> Health.UNKNOWN;
        };
        Problem problem = state.lastProblem();
        if (current != health) {
            health = current;
            due = now.plus(current == Health.WORKING ? STEADY : OUTAGE);
        } else if (!now.isBefore(due)) {
            due = now.plus(AGAIN);
            if (current == Health.WORKING) {
                run.ended(Outcome.done("Following."));
            } else if (current == Health.RETRYING && problem != null) {
                run.ended(Outcome.bad(problem));
            }
        }
    }

    /** The follower has stopped for good, or could not start. */
    public synchronized void failed(Outcome outcome) {
        run.ended(outcome);
    }

    @Override
    public void close() {
        timer.shutdown();
    }
}
