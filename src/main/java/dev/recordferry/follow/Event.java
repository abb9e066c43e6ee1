package dev.recordferry.follow;

import dev.recordferry.api.FollowerListener;
import dev.recordferry.follow.source.FollowerPosition;
import org.jspecify.annotations.Nullable;

/**
 * One call of the listener.
 *
 * @param after the position once the call has returned
 * @param call null if the event only advances the position
 */
record Event(FollowerPosition after, int bytes, @Nullable Call call) {
    interface Call {
        void on(FollowerListener listener) throws Exception;
    }

    static Event positionOnly(FollowerPosition position) {
        return new Event(position, 0, null);
    }
}
