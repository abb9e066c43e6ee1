package dev.recordferry.app.status;

/** A component's state in a word or two. The states that need attention come first, in order of precedence. */
public enum State {
    NO_ANSWER("no answer", Tone.BAD),
    FAILING("failing", Tone.BAD),
    FAILED("failed", Tone.BAD),
    INTERRUPTED("interrupted", Tone.BAD),
    LAGGING("lagging", Tone.BAD),
    OVERDUE("overdue", Tone.BAD),
    NO_DATA("no data", Tone.BAD),
    EXPORTER_FAILING("exporter failing", Tone.BAD),
    EXPORTER_OVERDUE("exporter overdue", Tone.BAD),
    NEEDS_ATTENTION("needs attention", Tone.BAD),
    STARTING("starting", Tone.UNKNOWN),
    OK("ok", Tone.GOOD),
    FOLLOWING("following", Tone.GOOD),
    DONE("done", Tone.GOOD),
    RUNNING("running", Tone.BUSY),
    PAUSED("paused", Tone.BUSY),
    NO_RUN_YET("no run yet", Tone.QUIET),
    HELD("held", Tone.QUIET),
    STANDBY("standby", Tone.QUIET),
    NOT_RUNNING_HERE("not running here", Tone.QUIET),
    DISABLED("disabled", Tone.QUIET);

    private final String label;
    private final Tone tone;

    State(String label, Tone tone) {
        this.label = label;
        this.tone = tone;
    }

    public String label() {
        return label;
    }

    public Tone tone() {
        return tone;
    }
}
