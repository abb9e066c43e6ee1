package dev.recordferry.follow;

/** A follower that has been started, alone or as a cluster's node. */
public interface RunningFollower extends AutoCloseable {
    FollowerState state();

    /** Runs the action when the follower has stopped, for whatever reason. */
    void whenStopped(Runnable action);

    /** Asks it to stop after the current event, and does not wait. */
    void stop();

    /** Stops, and saves the position. */
    @Override
    void close();
}
