package dev.recordferry.backfill;

/**
 * How one run is to go.
 *
 * @param bar whether progress is shown as a bar, and not in lines
 */
public record BackfillOptions(boolean dryRun, Start start, boolean bar) {
    /** What to do with a saved place. */
    public enum Start {
        /** Go on from it, unless the task has changed since. */
        USUAL,
        /** Go on from it, even if the task has changed. */
        RESUME,
        /** Forget it. */
        RESTART
    }
}
