package dev.recordferry.app.status;

import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.util.List;

/** A backfill needs attention if it began and did not finish, or if its database does not answer. */
final class BackfillRules {
    private BackfillRules() {}

    static State apply(BackfillStatus stored, ComponentStatus.Builder status) {
        status.stored = new ComponentStatus.Stored(stored, List.of(stored.headline()));
        if (stored.updatedAt() != null) {
            status.position = Wording.number(stored.rowsDone()) + " of " + Wording.count(stored.rowsTotal(), "row");
        }
        State state = switch (stored.phase()) {
            case NEW -> State.NO_RUN_YET;
            case RUNNING -> State.RUNNING;
            case PAUSED -> State.PAUSED;
            case DONE -> State.DONE;
            case STOPPED -> State.INTERRUPTED;
            case FAILED -> State.FAILED;
            case UNKNOWN -> State.NO_ANSWER;
        };
        if (state.tone() == Tone.BAD) {
            Problem unfinished = Problem.of("It stopped before it was done")
                    .remedy("`backfill " + stored.name()
                            + "` continues it. If it is no longer wanted, remove its file.");
            Problem problem = stored.error() == null ? unfinished : stored.error();
            status.findings.add(new Finding(state, "", List.of(problem), stored.updatedAt()));
        }
        return state;
    }
}
