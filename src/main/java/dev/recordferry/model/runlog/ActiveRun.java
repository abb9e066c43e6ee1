package dev.recordferry.model.runlog;

import dev.recordferry.model.Wording;
import java.time.Duration;
import java.time.Instant;

/**
 * A run under way, as its process last described it.
 *
 * @param phase such as {@code Reading}
 * @param total what the phase has to do, perhaps as an estimate; 0 if it counts nothing
 * @param unit a plural, such as {@code rows}
 * @param waitingFor a sentence such as {@code Waiting for another exporter in ...}; empty if it is not waiting
 */
public record ActiveRun(
        Instant began, String phase, long done, long total, String unit, String waitingFor, Instant refreshed) {
    /** Many refreshes long, to allow for a slow store and for clocks that differ. */
    public static final Duration INTERRUPTED_AFTER = Duration.ofMinutes(1);

    /** Whether its process has stopped refreshing it, as one that was killed does. */
    public boolean interrupted(Instant now) {
        return now.isAfter(refreshed.plus(INTERRUPTED_AFTER));
    }

    /** Such as {@code Reading, 1,200 of about 5,000 rows.}, followed by what it waits for. */
    public String describe() {
        String progress = total == 0
                ? ""
                : ", " + Wording.number(done) + " of about " + Wording.number(Math.max(done, total)) + " " + unit;
        return (phase + progress + ". " + waitingFor).strip();
    }
}
