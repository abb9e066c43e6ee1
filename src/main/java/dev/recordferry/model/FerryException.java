package dev.recordferry.model;

import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its message says what happened, where, and what to do, and holds no secret. */
public class FerryException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FerryException(String message) {
        super(message);
    }

    public FerryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
