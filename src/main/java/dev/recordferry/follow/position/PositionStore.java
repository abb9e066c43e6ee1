package dev.recordferry.follow.position;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a follower keeps its position, and the error that last stopped it. */
public interface PositionStore extends AutoCloseable {
    /** Empty only before the first start. */
    Optional<FollowerPosition> read();

    /** Makes the position this follower's alone. */
    void lock();

    /** Throws if another follower may have taken over. Called before each event, so it asks no server. */
    default void requireLocked() {}

    /** Does nothing without the lock, as in a dry run. */
    void save(FollowerPosition position);

    /** Keeps why the follower stopped, for {@code status}; null forgets it. */
    void note(@Nullable String error);

    @Nullable
    String notedError();

    /** Fails if a follower could not save here. Leaves nothing. */
    void requireWritable();

    /** For messages. */
    String place();

    /** What to do about a position that cannot be used. */
    String startOver();

    @Override
    void close();
}
