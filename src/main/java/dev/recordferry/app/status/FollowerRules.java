package dev.recordferry.app.status;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.app.pipeline.ThisHost;
import dev.recordferry.config.FollowerSettings;
import dev.recordferry.follow.FollowerState;
import dev.recordferry.follow.FollowerStatus;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A follower needs attention if it has failed, is retrying, or has a position that no longer advances. A position
 * advances even while the collection has no writes, so its age tells another process that the follower has stopped.
 */
final class FollowerRules {
    /** Allowed beyond the interval at which the position is saved. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofMinutes(5);

    private FollowerRules() {}

    static State apply(FollowPipeline follower, ComponentStatus.Builder status) {
        FollowerSettings settings = follower.settings();
        FollowerStatus stored = follower.status();
        status.stored = new ComponentStatus.Stored(stored, stored.lines());
        FollowerState live = follower.state().orElse(null);
        if (live != null && live.phase() != FollowerState.Phase.STANDBY) {
            return runningHere(settings, live, status);
        }
        boolean savesHere = !settings.dryRun() && (settings.taskHost() == null || ThisHost.is(settings.taskHost()));
        status.asOf = stored.position();
        if (stored.error() != null) {
            status.findings.add(new Finding(State.FAILED, "It has stopped", List.of(stored.error()), null));
        } else if (savesHere && stored.position() == null) {
            Problem neverStarted = Problem.of("It has no saved position")
                    .remedy("Start it with `run` or `follow`. If it runs on another host, name that in its taskHost.");
            status.findings.add(Finding.of(State.NO_DATA, neverStarted));
        } else if (savesHere && !stored.exporting()) {
            checkPosition(settings, status);
        }
        return live == null ? State.NOT_RUNNING_HERE : State.STANDBY;
    }

    private static State runningHere(FollowerSettings settings, FollowerState live, ComponentStatus.Builder status) {
        status.position = Wording.count(live.events(), "event");
        status.asOf = live.position();
        State state = switch (live.phase()) {
            case STARTING -> State.STARTING;
            case EXPORTING -> State.RUNNING;
            case FOLLOWING -> State.FOLLOWING;
            case STANDBY, STOPPED -> State.NOT_RUNNING_HERE;
            case RECONNECTING -> State.NO_ANSWER;
            case RETRYING -> State.FAILING;
            case FAILED -> State.FAILED;
        };
        String heading = switch (live.phase()) {
            case RECONNECTING -> "It is reconnecting to its server";
            case RETRYING -> "It is retrying an event";
            case FAILED -> "It has stopped";
            default -> "";
        };
        List<Problem> problems = live.lastProblem() == null ? List.of() : List.of(live.lastProblem());
        if (state.tone() == Tone.BAD) {
            status.findings.add(new Finding(state, heading, problems, live.lastErrorTime()));
        } else if (!problems.isEmpty()) {
            status.pastError = new Finding(State.FAILING, "It had an error", problems, live.lastErrorTime());
        }
        if (state == State.FOLLOWING) {
            checkPosition(settings, status);
        }
        return state;
    }

    private static void checkPosition(FollowerSettings settings, ComponentStatus.Builder status) {
        Instant position = status.asOf;
        Duration limit = LONGEST_STANDSTILL.plus(requireNonNullElse(settings.interval(), Duration.ZERO));
        if (position != null && position.plus(limit).isBefore(status.now)) {
            Problem behind = Problem.of(
                            "Its position is " + Wording.duration(Duration.between(position, status.now)) + " old")
                    .remedy("Check that `run` or `follow` is up, and that its route keeps up with the events.");
            status.findings.add(Finding.of(State.LAGGING, behind));
        }
    }
}
