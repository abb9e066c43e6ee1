package dev.recordferry.app.status;

import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that needs attention, or that did.
 *
 * @param state the state that it puts its component in
 * @param heading says which run the problems belong to, and quotes no data; empty if they need no introduction
 * @param problems each with its remedy. Their details may quote data, so a page shows only their summaries
 * @param time when it last happened; null if it is a condition that was only just found
 */
public record Finding(
        State state,
        String heading,
        List<Problem> problems,
        @Nullable Instant time) {

    public static Finding of(State state, Problem problem) {
        return new Finding(state, "", List.of(problem), null);
    }

    /** Whether both are one problem, which may have been stored once in full and once in the record of runs. */
    static boolean isSame(Problem one, Problem other) {
        return statement(one).equals(statement(other));
    }

    private static Problem statement(Problem problem) {
        return Problem.of(problem.what()).where(problem.where()).withoutAddresses();
    }

    /** @param what such as {@code The last import} */
    static Finding ofRun(State state, String what, RunEntry run, List<Problem> problems) {
        String verb = run.result() == RunEntry.Result.FAILED ? " failed at " : " ended with a warning at ";
        String repeats = run.count() == 1
                ? ""
                : " (" + Wording.count(run.count(), "time") + " since " + Wording.time(run.firstBegan()) + ")";
        return new Finding(state, what + verb + Wording.time(run.ended()) + repeats, problems, run.ended());
    }
}
