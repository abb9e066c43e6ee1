package dev.recordferry.model.runtime;

/** A job's output to its user. Thread-safe. */
public interface Report {
    void line(String text);

    /** A line about a failure. */
    default void error(String text) {
        line(text);
    }

    /** A line that only {@code --verbose} shows. */
    default void detail(String text) {}

    /** Names the step that begins, such as {@code Committing}, if it has no {@link #progress}. Only a status shows it. */
    default void phase(String name) {}

    /** A line that says what the job waits for, and quotes no data. A status shows it until {@link #resumed}. */
    default void waiting(String sentence) {
        line(sentence);
    }

    default void resumed() {}

    /** Shows the progress of a long step, where that can be shown. The total may be an estimate. */
    default Progress progress(String step, long totalRows) {
        return progress(step, totalRows, "rows");
    }

    /** For a step that counts something other than rows. The unit is a plural. */
    default Progress progress(String step, long total, String unit) {
        return done -> {};
    }

    interface Progress extends AutoCloseable {
        void advance(long rows);

        @Override
        default void close() {}
    }
}
