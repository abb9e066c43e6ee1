package dev.recordferry.model.runlog;

import static java.util.stream.Collectors.joining;

import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/**
 * One export or import that has ended, or several that failed in the same way. The constructor removes the databases'
 * addresses from the problems, and whatever may quote data.
 *
 * @param began of a repeated failure, when its latest attempt began
 * @param firstRun the first run that it published or applied; 0 if none
 * @param lastRun the last such run, which is the first for an export
 * @param summary what it did, in one line, whatever went wrong afterwards; empty if it failed
 * @param definitions the changes to definitions, in words, such as {@code users: added the column nickname}
 * @param count how many attempts it stands for; 1 unless a failure repeated
 * @param firstBegan when the first of these attempts began
 */
public record RunEntry(
        Instant began,
        Duration took,
        Result result,
        long firstRun,
        long lastRun,
        String summary,
        List<Problem> problems,
        List<Outcome.TableResult> tables,
        List<String> definitions,
        int count,
        Instant firstBegan) {
    private static final String WITHHELD = "see that run's log for the details";

    /** {@code WARNING} is a run that ended, but left the target lagging or different, or whose later step failed. */
    public enum Result {
        DONE,
        IDLE,
        WARNING,
        FAILED;

        public static Result of(Outcome outcome) {
            if (!outcome.good()) {
                return WARNING;
            }
            return outcome.quiet() ? IDLE : DONE;
        }

        public boolean good() {
            return this == DONE || this == IDLE;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public RunEntry {
        problems = problems.stream()
                .map(Problem::withoutAddresses)
                .map(RunEntry::withoutDetails)
                .toList();
    }

    /** A run that has just ended without failing outright. */
    public static RunEntry of(
            Instant began, Outcome outcome, long firstRun, long lastRun, String summary, List<String> definitions) {
        return new RunEntry(
                began,
                Duration.between(began, Instant.now()),
                Result.of(outcome),
                firstRun,
                lastRun,
                summary,
                outcome.problems(),
                outcome.tables(),
                definitions,
                1,
                began);
    }

    /** A run that has just failed, and committed nothing. */
    public static RunEntry failed(Instant began, List<Problem> problems) {
        return failed(began, Instant.now(), problems);
    }

    public static RunEntry failed(Instant began, Instant ended, List<Problem> problems) {
        Duration took = Duration.between(began, ended);
        return new RunEntry(began, took, Result.FAILED, 0, 0, "", problems, List.of(), List.of(), 1, began);
    }

    /**
     * A run whose process ended without recording a result.
     *
     * @param kind {@code export} or {@code import}
     */
    public static RunEntry interrupted(String kind, ActiveRun run) {
        Problem killed = Problem.of("The " + kind + " was interrupted in the phase \"" + run.phase() + "\"")
                .remedy("Check whether its process was killed, or its host stopped.");
        return failed(run.began(), run.refreshed(), List.of(killed));
    }

    /** Leaves a mark where there were details, so that the problem's summary still says that the log has more. */
    private static Problem withoutDetails(Problem problem) {
        return problem.details().isEmpty() ? problem : problem.details(WITHHELD);
    }

    /** Whether both committed nothing and went wrong in the same way. Numbers and the paths of files may differ. */
    public boolean repeats(RunEntry earlier) {
        return !result.good()
                && result == earlier.result
                && lastRun == 0
                && earlier.lastRun == 0
                && kindOfProblems().equals(earlier.kindOfProblems());
    }

    private String kindOfProblems() {
        return safeProblems().replaceAll("(?<!\\S)[^\\s/]*+/\\S*|\\b\\d[\\d.,]*", "");
    }

    /** This, also representing the earlier attempts that it {@link #repeats}. */
    public RunEntry countedWith(RunEntry earlier) {
        return new RunEntry(
                began,
                took,
                result,
                firstRun,
                lastRun,
                summary,
                problems,
                tables,
                definitions,
                earlier.count + count,
                earlier.firstBegan);
    }

    public RunEntry withChanges(List<Outcome.TableResult> rows, List<String> changed) {
        return new RunEntry(
                began, took, result, firstRun, lastRun, summary, problems, rows, changed, count, firstBegan);
    }

    /** The problems in one line; empty if there are none. */
    public String safeProblems() {
        return StringUtils.normalizeSpace(
                problems.stream().map(Problem::summary).distinct().collect(joining(" ")));
    }

    public long rows() {
        return tables.stream().mapToLong(Outcome.TableResult::rows).sum();
    }

    public Instant ended() {
        return began.plus(took);
    }
}
