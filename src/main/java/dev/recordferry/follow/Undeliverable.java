package dev.recordferry.follow;

import dev.recordferry.model.FerryException;

/** What a listener throws to stop the follower before this event at once, since another attempt cannot help. */
public final class Undeliverable extends FerryException {
    private static final long serialVersionUID = 1L;

    public Undeliverable(String message) {
        super(message);
    }
}
