package dev.recordferry.app.status;

/** How a state is shown, and whether it counts as healthy. */
public enum Tone {
    GOOD,
    BUSY,
    /** Nothing is expected of it here, as when it is disabled. */
    QUIET,
    /** It is too early to tell. */
    UNKNOWN,
    /** It needs attention. */
    BAD;

    public boolean healthy() {
        return this != UNKNOWN && this != BAD;
    }
}
