package dev.recordferry.history;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One row of a history table.
 *
 * @param key the row's key after the change, as {@link HistoryKey} joins it
 * @param otherKey if the key changed, what it was; in a {@link Kind#MOVED}, what it became
 * @param json the old values as texts, or a note's content
 * @param places the table's id and then the number of each column that the JSON names, where the engine has such
 */
record HistoryEntry(
        long id,
        Instant at,
        String author,
        Kind kind,
        String key,
        @Nullable String otherKey,
        @Nullable String json,
        List<Long> places) {
    enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** Stands under the old key, ahead of the update that changed it. */
        MOVED,
        ENABLE,
        DISABLE,
        PRUNE;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether a row came to have this key. */
    boolean arrives() {
        return kind == Kind.INSERT || (kind == Kind.UPDATE && otherKey != null);
    }

    /** Whether a row ceased to have this key. */
    boolean leaves() {
        return kind == Kind.DELETE || kind == Kind.TRUNCATE || kind == Kind.MOVED;
    }
}
