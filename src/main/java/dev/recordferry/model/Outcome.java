package dev.recordferry.model;

/**
 * How a job ended, if it did not fail outright.
 *
 * @param summary the last line of its report
 * @param quiet whether there was nothing to do, which a schedule need not print
 * @param good false if the target lags or differs
 */
public record Outcome(String summary, boolean quiet, boolean good) {
    public static Outcome done(String summary) {
        return new Outcome(summary, false, true);
    }

    public static Outcome idle(String summary) {
        return new Outcome(summary, true, true);
    }

    /** This, followed by what another step found. */
    public Outcome and(Outcome next) {
        return new Outcome(summary + "\n" + next.summary, quiet && next.quiet, good && next.good);
    }

    public static Outcome bad(String summary) {
        return new Outcome(summary, false, false);
    }

    /** This, followed by a check that is worth telling only if it failed. */
    public Outcome andIfBad(Outcome check) {
        return check.good ? this : and(check);
    }
}
