package dev.recordferry.backfill;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A task's progress, as any process can read it.
 *
 * @param rowsDone with a key, by all runs since the start; without one, by the last run
 * @param stillMatching rows that still matched when the task was done
 * @param error why the last run failed, or why the state is unknown
 */
public record BackfillStatus(
        String name,
        Phase phase,
        long rowsDone,
        long rowsTotal,
        long stillMatching,
        @Nullable Instant updatedAt,
        @Nullable Problem error) {
    /** All names except NEW and UNKNOWN are stored. */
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
            // The lock is checked first, so that a run which ends meanwhile does not seem killed.
            boolean locked = connections.dialect().isLocked(state.task());
            BackfillStatus saved = state.read().orElseThrow().status();
            boolean active = saved.phase == Phase.RUNNING || saved.phase == Phase.PAUSED;
            Phase phase = active == locked ? saved.phase : locked ? Phase.RUNNING : Phase.STOPPED;
            long total = Math.max(saved.rowsDone, saved.rowsTotal);
            return new BackfillStatus(
                    name, phase, saved.rowsDone, total, saved.stillMatching, saved.updatedAt, saved.error);
        }
    }

    public static BackfillStatus unknown(String name, Problem why) {
        return new BackfillStatus(name, Phase.UNKNOWN, 0, 0, 0, null, why);
    }

    public String headline() {
        String head = "Backfill " + name + ": "
                + (phase == Phase.NEW ? "not run yet" : phase.name().toLowerCase(Locale.ROOT));
        if (updatedAt != null) {
            head += ", " + (phase == Phase.DONE ? "" : Wording.number(rowsDone) + " of ")
                    + Wording.count(rowsTotal, "row")
                    + (stillMatching > 0 ? ", " + Wording.number(stillMatching) + " still matching" : "")
                    + ", at " + Wording.time(updatedAt);
        }
        return head;
    }

    public List<String> lines() {
        Stream<String> reason = Objects.toString(error, "").lines().map(line -> "  " + line);
        return Stream.concat(Stream.of(headline()), reason).toList();
    }
}
