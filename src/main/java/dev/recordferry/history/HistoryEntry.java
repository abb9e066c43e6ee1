package dev.recordferry.history;

import dev.recordferry.database.history.HistoryKey;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One row of a history table: a change, or a note. A note records an enable, a disable or a prune.
 *
 * @param key the row's key after the change, as {@link HistoryKey} encodes it
 * @param otherKey if the key changed, what it was; in a {@link Kind#MOVED}, what it became
 * @param json the old values as texts, or a note's content
 * @param columnNumbers the table's id and then the number of each column in the JSON, where the engine numbers columns
 */
record HistoryEntry(
        long id,
        Instant at,
        String author,
        Kind kind,
        String key,
        @Nullable String otherKey,
        @Nullable String json,
        List<Long> columnNumbers) {
    enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** Stored under the old key, before the update that changed the key. */
        MOVED,
        ENABLE,
        DISABLE,
        PRUNE;

        String sqlName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether a row got this key, by an insert or a change of key. */
    boolean arrives() {
        return kind == Kind.INSERT || (kind == Kind.UPDATE && otherKey != null);
    }

    /** Whether a row lost this key, by a delete or a change of key. */
    boolean leaves() {
        return kind == Kind.DELETE || kind == Kind.TRUNCATE || kind == Kind.MOVED;
    }
}
