package dev.recordferry.history;

import dev.recordferry.database.history.HistoryKey;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row followed from a point of the history to the present. A column's value at that point is the old value in the
 * first later entry that names it, or else what the row holds now.
 */
final class RowTimeline {
    /** By the columns' present names. One that is missing is not known. */
    final Map<String, @Nullable String> values = new HashMap<>();

    /** When each value that comes from an entry was recorded. */
    final Map<String, Instant> seen = new HashMap<>();

    /** Values of columns that are gone, by the names they had. */
    final Map<String, @Nullable String> dropped = new LinkedHashMap<>();

    /** Columns whose value was too large to record. */
    final Set<String> lost = new HashSet<>();

    /** Columns that may have changed while the triggers could not read them. */
    final Set<String> unreadable = new HashSet<>();

    /** The row's key now, or null if it was deleted. Meaningful only after {@link #toTheEnd}. */
    @Nullable
    String key;

    /** False if the row must have gone or come without an entry. */
    boolean whole = true;

    private final RecordedTable recorded;
    private final Set<String> open;
    private final boolean toTheEnd;
    private final boolean lock;

    private RowTimeline(RecordedTable recorded, Collection<String> columns, boolean toTheEnd, boolean lock) {
        this.recorded = recorded;
        this.open = new HashSet<>(columns);
        this.toTheEnd = toTheEnd;
        this.lock = lock;
    }

    /** What some columns held just after an entry. It reads no further than it must. */
    static RowTimeline after(RecordedTable recorded, HistoryEntry entry, Collection<String> columns) {
        RowTimeline trace = new RowTimeline(recorded, columns, false, false);
        if (!entry.key().equals(HistoryKey.UNKNOWN)) {
            trace.follow(entry.key(), entry.id(), entry.otherKey() != null);
        }
        return trace;
    }

    /** @param lock whether to lock the row before reading the entries under its key */
    static RowTimeline toTheEnd(
            RecordedTable recorded, String key, long after, Collection<String> columns, boolean lock) {
        RowTimeline trace = new RowTimeline(recorded, columns, true, lock);
        trace.follow(key, after, false);
        return trace;
    }

    /** How many rows had a key just after an entry. One statement that shifts keys makes it two for a moment. */
    static long holders(RecordedTable recorded, String key, long after, boolean lock) {
        return (recorded.row(key, List.of(), lock).isPresent() ? 1 : 0)
                - recorded.log().growth(key, after);
    }

    private void follow(String first, long after, boolean moved) {
        HistoryEntry arrival = stay(first, after, moved);
        while (arrival != null) {
            take(arrival);
            arrival = stay(arrival.key(), arrival.id(), true);
        }
    }

    /** Follows the row while it has one key, and returns the update that gave it another. */
    private @Nullable HistoryEntry stay(String under, long after, boolean moved) {
        key = under;
        long ahead = moved ? holders(recorded, under, after, lock) - 1 : 0;
        boolean shared = false;
        Iterator<HistoryEntry> entries = recorded.log().after(under, after).iterator();
        while ((toTheEnd || !open.isEmpty()) && entries.hasNext()) {
            HistoryEntry entry = entries.next();
            if (ahead > 0) {
                ahead -= entry.leaves() ? 1 : 0;
            } else if (entry.arrives()) {
                shared = true;
            } else if (entry.kind() == HistoryEntry.Kind.MOVED) {
                HistoryEntry arrival = recorded.log().arrival(entry).orElse(null);
                whole = arrival != null;
                return arrival;
            } else if (shared && !entry.leaves()) {
                break;
            } else {
                take(entry);
                if (entry.leaves()) {
                    key = null;
                    return null;
                }
            }
        }
        if (toTheEnd || !open.isEmpty()) {
            Optional<Map<String, @Nullable String>> now = shared ? Optional.empty() : recorded.row(under, open, lock);
            whole = now.isPresent();
            now.ifPresent(row -> open.forEach(column -> values.put(column, row.get(column))));
        }
        return null;
    }

    private void take(HistoryEntry entry) {
        for (String column : recorded.setups().unreadable(entry, recorded.table())) {
            if (open.remove(column)) {
                unreadable.add(column);
            }
        }
        for (SetupTimeline.Old old : recorded.setups().olds(entry, recorded.table())) {
            if (old.column() == null) {
                if (old.kept() && !dropped.containsKey(old.name())) {
                    dropped.put(old.name(), old.text());
                }
            } else if (open.remove(old.column())) {
                if (old.kept()) {
                    values.put(old.column(), old.text());
                    seen.put(old.column(), entry.at());
                } else {
                    lost.add(old.column());
                }
            }
        }
    }
}
