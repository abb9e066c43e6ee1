package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.Pipeline;
import java.util.List;

/** The verdict on all components: the page's header, the answer of {@code /health}, and the exit code of {@code status}. */
public record Verdict(List<ComponentStatus> statuses) {

    public boolean healthy() {
        return tone().healthy();
    }

    /** Good only if something is known to work, and no exporter or importer is still waiting for its first run. */
    public Tone tone() {
        if (count(Tone.BAD) > 0) {
            return Tone.BAD;
        }
        if (count(Tone.UNKNOWN) > 0) {
            return Tone.UNKNOWN;
        }
        if (notRunYet() > 0 || count(Tone.GOOD) + count(Tone.BUSY) == 0) {
            return Tone.QUIET;
        }
        return count(Tone.GOOD) > 0 ? Tone.GOOD : Tone.BUSY;
    }

    /** Such as {@code 2 need attention}. */
    public String headline() {
        long troubled = count(Tone.BAD);
        if (troubled > 0) {
            return troubled + (troubled == 1 ? " needs" : " need") + " attention";
        }
        if (count(Tone.UNKNOWN) > 0) {
            return "not known yet";
        }
        long waiting = notRunYet();
        return waiting == 0 ? "nothing needs attention" : waiting + (waiting == 1 ? " has" : " have") + " not run yet";
    }

    private long count(Tone tone) {
        return statuses.stream().filter(status -> status.state().tone() == tone).count();
    }

    private long notRunYet() {
        return statuses.stream()
                .filter(status -> status.component() instanceof Pipeline && status.state() == State.NO_RUN_YET)
                .count();
    }
}
