package dev.recordferry.model.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * How a job ended, if it did not fail outright.
 *
 * @param summary the last lines of its report, which may quote data if there are problems
 * @param quiet whether there was nothing to do, which a schedule need not print
 * @param problems what the job found wrong, such as a target that lags or differs
 * @param tables what a run did to each table that it touched, by name
 */
public record Outcome(String summary, boolean quiet, List<Problem> problems, List<TableResult> tables) {
    /** One table. Its text is counts in words, with no key or value. */
    public record TableResult(TableName table, long rows, String text) {}

    public static Outcome done(String summary) {
        return new Outcome(summary, false, List.of(), List.of());
    }

    public static Outcome idle(String summary) {
        return new Outcome(summary, true, List.of(), List.of());
    }

    public static Outcome bad(Problem problem) {
        return bad(problem.message(), problem);
    }

    /** For a report that says more than the problem's own message. */
    public static Outcome bad(String summary, Problem problem) {
        return new Outcome(summary, false, List.of(problem), List.of());
    }

    public boolean good() {
        return problems.isEmpty();
    }

    /** The problems in one line that quotes no data, for the status page and for notifications. */
    public String safeSummary() {
        return StringUtils.normalizeSpace(
                problems.stream().map(Problem::summary).distinct().collect(joining(" ")));
    }

    /** This, with its tables' lines and their numbers of rows. */
    public Outcome with(Map<TableName, String> texts, Map<TableName, Long> rows) {
        List<TableResult> results = texts.keySet().stream()
                .sorted()
                .map(table -> new TableResult(table, rows.getOrDefault(table, 0L), requireNonNull(texts.get(table))))
                .toList();
        return new Outcome(summary, quiet, problems, results);
    }

    /** This, followed by what another step found. */
    public Outcome and(Outcome next) {
        List<Problem> all =
                Stream.concat(problems.stream(), next.problems.stream()).toList();
        return new Outcome(summary + "\n" + next.summary, quiet && next.quiet, all, tables);
    }

    /** This, followed by the failure of a route's step after the commit. */
    public Outcome andLaterStepFailed(Problem failure) {
        Problem later = Problem.of("A later step failed");
        return and(new Outcome(later.message() + " " + failure.message(), false, List.of(later, failure), List.of()));
    }
}
