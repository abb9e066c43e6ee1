package dev.recordferry.model.runtime;

/** Where a job tells its user what it does. Safe to call from any thread. */
public interface Report {
    void line(String text);

    /** A line about a failure. */
    default void error(String text) {
        line(text);
    }

    /** A line that only {@code --verbose} shows. */
    default void detail(String text) {}

    /** Shows how far a long step is, where that can be shown. The total may be an estimate. */
    default Progress progress(String step, long totalRows) {
        return rows -> {};
    }

    /** One long step. */
    interface Progress extends AutoCloseable {
        void advance(long rows);

        @Override
        default void close() {}
    }
}
