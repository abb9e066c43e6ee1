package dev.recordferry.follow;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a running follower is doing.
 *
 * @param events how many the listener has taken since this start
 * @param position the server's time up to which all changes are delivered; null while starting
 * @param lastError the latest trouble, also if it is over
 */
public record FollowerState(
        Phase phase,
        long events,
        @Nullable Instant position,
        @Nullable String lastError,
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

    /** The position's age. The clock of a replica set with no writes at all moves only every ten seconds or so. */
    public Optional<Duration> lag() {
        return Optional.ofNullable(position).map(FollowerState::age);
    }

    static Duration age(Instant time) {
        Duration age = Duration.between(time, Instant.now());
        return age.isNegative() ? Duration.ZERO : age;
    }
}
