package dev.recordferry.model;

import org.jspecify.annotations.Nullable;

/** Rows, one after another, in the form of {@link Lines}. */
public interface LineReader extends AutoCloseable {
    /** The next row; null at the end and ever after. A reader that cannot go on throws: it never just ends. */
    byte @Nullable [] next();

    @Override
    default void close() {}
}
