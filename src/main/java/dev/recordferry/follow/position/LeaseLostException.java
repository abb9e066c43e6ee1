package dev.recordferry.follow.position;

import dev.recordferry.model.FerryException;
import org.jspecify.annotations.Nullable;

/** This node can no longer be sure that it alone runs a shared follower. It stands by again, and has not failed. */
public final class LeaseLostException extends FerryException {
    private static final long serialVersionUID = 1L;

    LeaseLostException(@Nullable Throwable cause) {
        super("This node's lease on the follower has ended, so it stopped delivering", "", cause);
    }
}
