package dev.recordferry.model.runtime;

import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a job ended, if it did not fail outright.
 *
 * @param summary the last line of its report
 * @param quiet whether there was nothing to do, which a schedule need not print
 * @param good false if the target lags or differs
 * @param tables what a run did to each table that it touched, by name
 */
public record Outcome(String summary, boolean quiet, boolean good, List<Moved> tables) {
    /** One table. Its text is counts in words, with no key or value. */
    public record Moved(TableName table, long rows, String text) {}

    /** This, with its tables' lines and their numbers of rows. */
    public Outcome with(Map<TableName, String> texts, Map<TableName, Long> rows) {
        return new Outcome(
                summary,
                quiet,
                good,
                new TreeMap<>(texts)
                        .entrySet().stream()
                                .map(line ->
                                        new Moved(line.getKey(), rows.getOrDefault(line.getKey(), 0L), line.getValue()))
                                .toList());
    }

    public static Outcome done(String summary) {
        return new Outcome(summary, false, true, List.of());
    }

    public static Outcome idle(String summary) {
        return new Outcome(summary, true, true, List.of());
    }

    /** This, followed by what another step found. */
    public Outcome and(Outcome next) {
        return new Outcome(summary + "\n" + next.summary, quiet && next.quiet, good && next.good, tables);
    }

    public static Outcome bad(String summary) {
        return new Outcome(summary, false, false, List.of());
    }

    /** This, followed by a check that is worth telling only if it failed. */
    public Outcome andIfBad(Outcome check) {
        return check.good ? this : and(check);
    }
}
