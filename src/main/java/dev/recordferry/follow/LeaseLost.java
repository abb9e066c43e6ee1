package dev.recordferry.follow;

import dev.recordferry.model.FerryException;
import org.jspecify.annotations.Nullable;

/** This node can no longer be sure that it alone runs a shared follower. It stands by again, and has not failed. */
final class LeaseLost extends FerryException {
    private static final long serialVersionUID = 1L;

    LeaseLost(@Nullable Throwable cause) {
        super("This node's lease on the follower has ended, so it stopped delivering.", cause);
    }
}
