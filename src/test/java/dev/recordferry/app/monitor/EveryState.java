package dev.recordferry.app.monitor;

import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Finding;
import dev.recordferry.app.status.State;
import dev.recordferry.app.status.Verdict;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunEntry.Result;
import dev.recordferry.model.runtime.Outcome.TableResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A verdict with everything that the page can show, which no real process has all at once. */
final class EveryState {
    static final Instant NOW = Instant.parse("2026-03-02T08:00:00Z");
    static final String LONG_NAME = "customer_subscription_billing_adjustment_history_archive_2026_q1";
    static final String GRANTS =
            "GRANT SELECT ON `shop`.`" + LONG_NAME + "` TO ferry;\nGRANT SELECT ON `<i>` TO ferry;";

    private static final Problem DENIED = Problem.of("Cannot read 2 tables")
            .details("private-value")
            .remedy("Have an administrator run:\n" + GRANTS.indent(2) + "Then run `export`.");
    private static final Problem LAGS =
            Problem.of("The data is 27 h 35 min old, and maxLag is 24 h 0 min").remedy("Runs are waiting.");

    static final RunEntry LARGE = run(30, Result.DONE, "Imported run 9.", List.of(), 40, 1);

    private EveryState() {}

    /** @param components an exporter, an importer, a follower and a backfill */
    static Verdict of(List<Component> components) {
        List<RunEntry> runs = new ArrayList<>();
        IntStream.range(0, 30).forEach(i -> runs.add(run(i, Result.DONE, "Imported a run.", List.of(), 2, 1)));
        runs.add(LARGE);
        runs.add(run(31, Result.WARNING, "Imported run 10: 7 rows changed.", List.of(LAGS), 2, 1));
        runs.add(run(32, Result.FAILED, "", List.of(DENIED), 0, 12));
        Finding failed = new Finding(State.FAILING, "The last export failed", List.of(DENIED), NOW);
        Finding passedOn = new Finding(State.EXPORTER_FAILING, "Its exporter failed", List.of(DENIED), NOW);
        Finding past = new Finding(State.FAILING, "It had an error", List.of(Problem.of("<i>Refused")), NOW);
        ActiveRun reading = new ActiveRun(NOW.minusSeconds(300), "Reading", 1200, 5000, "rows", "", NOW);
        ActiveRun waiting = new ActiveRun(NOW.minusSeconds(9), "Applying", 0, 0, "", "Waiting for " + LONG_NAME, NOW);
        List<Finding> ofImporter = List.of(Finding.of(State.LAGGING, LAGS), passedOn);
        return new Verdict(List.of(
                status(components.get(0), State.FAILING, List.of(failed), null, reading, runs.subList(31, 33)),
                status(components.get(1), State.LAGGING, ofImporter, null, waiting, runs),
                status(components.get(2), State.STARTING, List.of(), past, null, List.of()),
                status(components.get(3), State.PAUSED, List.of(), null, null, List.of())));
    }

    private static ComponentStatus status(
            Component component,
            State state,
            List<Finding> findings,
            Finding past,
            ActiveRun active,
            List<RunEntry> runs) {
        Instant asOf = NOW.minus(Duration.ofMinutes(27 * 60 + 35));
        String position = "1,234,567,890 of 9,876,543,210 rows";
        return new ComponentStatus(
                component, NOW, state, findings, past, position, asOf, active, runs, asOf, false, null);
    }

    private static RunEntry run(
            int hour, Result result, String summary, List<Problem> problems, int tables, int count) {
        Instant began = NOW.minus(Duration.ofHours(33L - hour));
        List<TableResult> results = IntStream.range(0, tables)
                .mapToObj(i -> new TableResult(
                        new TableName("", i % 2 == 0 ? LONG_NAME + i : "t" + i),
                        123_456_789L * i,
                        "3 inserted, 1 deleted"))
                .toList();
        List<String> definitions = tables == 0 ? List.of() : List.of(LONG_NAME + ": added the column <i>");
        Duration took = Duration.ofSeconds(3 + hour * 7 % 11);
        Instant first = began.minus(Duration.ofMinutes(count - 1));
        return new RunEntry(began, took, result, hour, hour, summary, problems, results, definitions, count, first);
    }
}
