package dev.recordferry.backfill;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.StateTable;
import dev.recordferry.model.Wording;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where a task stands, as any process can see it.
 *
 * @param rowsDone with a key, by all runs since the start; without one, by the last run
 * @param stillMatching rows that the selection still gave when the task was done
 * @param error why the last run failed, or why the state is unknown
 */
public record BackfillStatus(
        String name,
        Phase phase,
        long rowsDone,
        long rowsTotal,
        long stillMatching,
        @Nullable Instant updatedAt,
        @Nullable String error) {
    /** The names of all but the first and the last are stored. */
    public enum Phase {
        NEW,
        RUNNING,
        PAUSED,
        STOPPED,
        FAILED,
        DONE,
        UNKNOWN
    }

    /** Writes nothing, and waits for no run. */
    public static BackfillStatus read(String name, DataSource source, String database) {
        try (BackfillConnections connections = new BackfillConnections(source, database)) {
            StateTable state = new StateTable(connections, name);
            if (state.read().isEmpty()) {
                return new BackfillStatus(name, Phase.NEW, 0, 0, 0, null, null);
            }
            // The lock is looked at first, so that a run which ends meanwhile does not seem killed.
            boolean locked = connections.dialect().isLocked( state.task());
            StateTable.Saved saved = state.read().orElseThrow();
            boolean active = saved.phase() == Phase.RUNNING || saved.phase() == Phase.PAUSED;
            return new BackfillStatus(
                    name,
                    active == locked ? saved.phase() : locked ? Phase.RUNNING : Phase.STOPPED,
                    saved.done(),
                    Math.max(saved.done(), saved.total()),
                    saved.stillMatching(),
                    saved.updatedAt(),
                    saved.error());
        }
    }

    public static BackfillStatus unknown(String name, String why) {
        return new BackfillStatus(name, Phase.UNKNOWN, 0, 0, 0, null, why);
    }

    public List<String> lines() {
        String head = "Backfill " + name + ": "
                + (phase == Phase.NEW ? "not run yet" : phase.name().toLowerCase(Locale.ROOT));
        if (updatedAt != null) {
            head += ", " + (phase == Phase.DONE ? "" : Wording.number(rowsDone) + " of ")
                    + Wording.count(rowsTotal, "row")
                    + (stillMatching > 0 ? ", " + Wording.number(stillMatching) + " still matching" : "")
                    + ", at " + Wording.time(updatedAt);
        }
        return Stream.concat(
                        Stream.of(head), requireNonNullElse(error, "").lines().map(line -> "  " + line))
                .toList();
    }
}
