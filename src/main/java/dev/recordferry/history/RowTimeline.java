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
 * Follows one row from a point in its history to the present. A column's value at that point is the old value in the
 * first later entry that has the column, or else the row's current value.
 */
final class RowTimeline {
    /** By the columns' current names. A missing column is not known. */
    final Map<String, @Nullable String> values = new HashMap<>();

    /** When each value that comes from an entry was recorded. */
    final Map<String, Instant> seen = new HashMap<>();

    /** Values of dropped columns, by the names that they had. */
    final Map<String, @Nullable String> dropped = new LinkedHashMap<>();

    /** Columns whose value was too large to record. */
    final Set<String> tooLarge = new HashSet<>();

    /** Columns that may have changed while the triggers could not read them. */
    final Set<String> unreadable = new HashSet<>();

    /** The row's key now, or null if it was deleted. Meaningful only after {@link #toTheEnd}. */
    @Nullable
    String key;

    /** False if the row must have been inserted or deleted without an entry. */
    boolean consistent = true;

    private final RecordedTable recorded;
    private final Set<String> pending;
    private final boolean toTheEnd;
    private final boolean lock;

    private RowTimeline(RecordedTable recorded, Collection<String> columns, boolean toTheEnd, boolean lock) {
        this.recorded = recorded;
        this.pending = new HashSet<>(columns);
        this.toTheEnd = toTheEnd;
        this.lock = lock;
    }

    /** The values of some columns just after an entry. It reads no more entries than it needs. */
    static RowTimeline after(RecordedTable recorded, HistoryEntry entry, Collection<String> columns) {
        RowTimeline timeline = new RowTimeline(recorded, columns, false, false);
        if (!entry.key().equals(HistoryKey.UNKNOWN)) {
            timeline.follow(entry.key(), entry.id(), entry.otherKey() != null);
        }
        return timeline;
    }

    /** @param lock whether to lock the row before reading the entries under its key */
    static RowTimeline toTheEnd(
            RecordedTable recorded, String key, long after, Collection<String> columns, boolean lock) {
        RowTimeline timeline = new RowTimeline(recorded, columns, true, lock);
        timeline.follow(key, after, false);
        return timeline;
    }

    /** How many rows had a key just after an entry. Within a statement that shifts keys, it can be two. */
    static long holders(RecordedTable recorded, String key, long after, boolean lock) {
        return (recorded.row(key, List.of(), lock).isPresent() ? 1 : 0)
                - recorded.history().netArrivals(key, after);
    }

    private void follow(String first, long after, boolean moved) {
        HistoryEntry arrival = followKey(first, after, moved);
        while (arrival != null) {
            collect(arrival);
            arrival = followKey(arrival.key(), arrival.id(), true);
        }
    }

    /** Follows the row while it has one key, and returns the update that gave it another. */
    private @Nullable HistoryEntry followKey(String currentKey, long after, boolean moved) {
        key = currentKey;
        long earlierHolders = moved ? holders(recorded, currentKey, after, lock) - 1 : 0;
        boolean shared = false;
        Iterator<HistoryEntry> entries =
                recorded.history().after(currentKey, after).iterator();
        while ((toTheEnd || !pending.isEmpty()) && entries.hasNext()) {
            HistoryEntry entry = entries.next();
            if (earlierHolders > 0) {
                earlierHolders -= entry.leaves() ? 1 : 0;
            } else if (entry.arrives()) {
                shared = true;
            } else if (entry.kind() == HistoryEntry.Kind.MOVED) {
                HistoryEntry arrival = recorded.history().arrival(entry).orElse(null);
                consistent = arrival != null;
                return arrival;
            } else if (shared && !entry.leaves()) {
                break;
            } else {
                collect(entry);
                if (entry.leaves()) {
                    key = null;
                    return null;
                }
            }
        }
        if (toTheEnd || !pending.isEmpty()) {
            Optional<Map<String, @Nullable String>> now =
                    shared ? Optional.empty() : recorded.row(currentKey, pending, lock);
            consistent = now.isPresent();
            now.ifPresent(row -> pending.forEach(column -> values.put(column, row.get(column))));
        }
        return null;
    }

    private void collect(HistoryEntry entry) {
        for (String column : recorded.setups().unreadable(entry, recorded.table())) {
            if (pending.remove(column)) {
                unreadable.add(column);
            }
        }
        for (SetupTimeline.OldValue old : recorded.setups().oldValues(entry, recorded.table())) {
            if (old.column() == null) {
                if (old.recorded() && !dropped.containsKey(old.name())) {
                    dropped.put(old.name(), old.text());
                }
            } else if (pending.remove(old.column())) {
                if (old.recorded()) {
                    values.put(old.column(), old.text());
                    seen.put(old.column(), entry.at());
                } else {
                    tooLarge.add(old.column());
                }
            }
        }
    }
}
