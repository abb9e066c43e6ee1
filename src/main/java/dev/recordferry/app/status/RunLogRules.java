package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** What the record of runs says about an exporter or an importer: a failure, an interrupted run, or a missed one. */
final class RunLogRules {
    /** A record that is further in the future would hide missed runs and lag. */
    private static final Duration LARGEST_CLOCK_SKEW = Duration.ofMinutes(5);

    private final Pipeline pipeline;
    private final RunLog log;
    private final ComponentStatus.Builder status;
    private final String verb;

    RunLogRules(Pipeline pipeline, RunLog log, ComponentStatus.Builder status) {
        this.pipeline = pipeline;
        this.log = log;
        this.status = status;
        this.verb = pipeline instanceof ExportPipeline ? "export" : "import";
    }

    /** @param lastCommit when it last published or applied a run, which is all that an earlier version recorded */
    void readRuns(@Nullable Instant lastCommit) {
        status.runs = log.entries();
        status.lastSuccess = lastSuccess(lastCommit);
        ActiveRun active = log.active();
        if (active != null && active.interrupted(status.now)) {
            String when = log.entries().stream()
                    .filter(run -> run.began().equals(active.began()) && run.lastRun() > 0)
                    .map(run -> " after it had committed run " + run.lastRun())
                    .findFirst()
                    .orElse("");
            Problem killed = Problem.of("The " + verb + " that began at " + Wording.time(active.began())
                            + " was interrupted" + when)
                    .remedy("Its process was killed or cut off. Run `" + verb
                            + "`, or wait for the next scheduled run.");
            status.findings.add(new Finding(State.INTERRUPTED, "", List.of(killed), active.refreshed()));
        } else {
            status.active = active;
        }
        Instant last = log.lastAttempt();
        if (last != null && last.isAfter(status.now.plus(LARGEST_CLOCK_SKEW))) {
            Problem future = Problem.of("The last " + verb + " is dated " + Wording.time(last) + ", in the future")
                    .remedy("Correct the clock of this host, or of the one that made it.");
            status.findings.add(Finding.of(State.NEEDS_ATTENTION, future));
        }
    }

    private @Nullable Instant lastSuccess(@Nullable Instant lastCommit) {
        Instant recorded = log.entries().stream()
                .filter(run -> run.result().good())
                .map(RunEntry::ended)
                .reduce(null, (earlier, later) -> later);
        RunEntry failure = log.failure();
        if (failure == null) {
            return ObjectUtils.max(recorded, lastCommit, log.lastAttempt());
        }
        return failure.result() == RunEntry.Result.FAILED ? ObjectUtils.max(recorded, lastCommit) : recorded;
    }

    /**
     * Reports the current failure, or else the latest one as a past error.
     *
     * @param withDetails the failure as the ledger has it, if it does
     * @param own this process's latest run, whose failure may have been impossible to record
     */
    void checkFailure(Optional<Finding> withDetails, Optional<RunEntry> own) {
        Instant recordedUpTo = log.lastAttempt();
        Optional<Finding> current = Optional.ofNullable(log.failure())
                .map(run -> failure(run, withDetails.map(Finding::problems).orElse(List.of())))
                .or(() -> withDetails)
                .or(() -> own.filter(run -> run.result() == RunEntry.Result.FAILED)
                        .filter(run -> recordedUpTo == null || run.began().isAfter(recordedUpTo))
                        .map(run -> failure(run, List.of())));
        if (current.isPresent()) {
            status.findings.add(current.get());
        } else if (!status.hasFinding(State.INTERRUPTED)) {
            status.pastError = log.entries().stream()
                    .filter(run -> run.result() == RunEntry.Result.FAILED || !status.hasFinding(State.LAGGING))
                    .filter(run -> !run.result().good())
                    .reduce((earlier, later) -> later)
                    .map(run -> Finding.ofRun(State.FAILING, "An earlier " + verb, run, run.problems()))
                    .orElse(null);
        }
    }

    private Finding failure(RunEntry run, List<Problem> withDetails) {
        Stream<Problem> others = run.problems().stream()
                .filter(problem -> withDetails.stream().noneMatch(detailed -> Finding.isSame(detailed, problem)));
        List<Problem> all = Stream.concat(withDetails.stream(), others).toList();
        return Finding.ofRun(State.FAILING, "The last " + verb, run, all);
    }

    /** @param lastAttempt null if it has never run */
    void checkSchedule(@Nullable Instant lastAttempt) {
        if (lastAttempt != null) {
            String host = pipeline.settings().taskHost();
            ScheduleRules.missed(pipeline, lastAttempt, log, status.now)
                    .map(due -> Problem.of("The " + verb + " that was due at " + Wording.time(due) + " has not run")
                            .remedy("Check that `run` is up" + (host == null ? "" : " on " + host) + ". `" + verb
                                    + "` makes up for it now. If another scheduler starts it, remove "
                                    + pipeline.settingsKey() + ".cron."))
                    .ifPresent(missed -> status.findings.add(Finding.of(State.OVERDUE, missed)));
        } else {
            reportNeverRun();
        }
    }

    void reportNeverRun() {
        if (log.active() == null) {
            String orWait = pipeline.nextRunAfter(status.now)
                    .map(next -> ", or keep `run` up until " + Wording.time(next))
                    .orElse("");
            Problem never =
                    Problem.of("Nothing has been " + verb + "ed yet").remedy("Run `" + verb + "`" + orWait + ".");
            status.findings.add(Finding.of(State.NO_DATA, never));
        }
    }
}
