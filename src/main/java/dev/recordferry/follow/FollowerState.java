package dev.recordferry.follow;

import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a running follower is doing.
 *
 * @param events how many were delivered since this start
 * @param position the server's time up to which all changes are delivered; null while starting
 * @param lastProblem the latest error, even if the follower has recovered from it
 */
public record FollowerState(
        Phase phase,
        long events,
        @Nullable Instant position,
        @Nullable Problem lastProblem,
        @Nullable Instant lastErrorTime) {
    /** {@code RETRYING} is about the listener, and {@code RECONNECTING} about the server. In {@code STANDBY} another node of the cluster runs it. */
    public enum Phase {
        STARTING,
        STANDBY,
        EXPORTING,
        FOLLOWING,
        RETRYING,
        RECONNECTING,
        STOPPED,
        FAILED
    }

    static FollowerState of(
            Phase phase, long events, @Nullable FollowerPosition position, FollowerErrors.@Nullable LastError error) {
        return new FollowerState(
                phase,
                events,
                position == null ? null : position.time(),
                error == null ? null : error.problem(),
                error == null ? null : error.time());
    }

    /** The message of {@link #lastProblem}, which may quote data. */
    public @Nullable String lastError() {
        return lastProblem == null ? null : lastProblem.message();
    }

    /** The position's age. The clock of a replica set with no writes at all moves only every ten seconds or so. */
    public Optional<Duration> lag() {
        return Optional.ofNullable(position).map(FollowerState::age);
    }

    static Duration age(Instant time) {
        Duration age = Duration.between(time, Instant.now());
        return age.isNegative() ? Duration.ZERO : age;
    }
}
