package dev.recordferry.app.monitor;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Finding;
import dev.recordferry.app.status.Tone;
import dev.recordferry.app.status.Verdict;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** The status page. It has no script, and loads nothing but its style sheet. */
record StatusPage(Verdict verdict) {
    private static final int BAR = 14;
    private static final int HEIGHT = 48;
    private static final int SLOTS = RunLog.KEPT_RUNS + RunLog.KEPT_FAILURES;

    /** @param wanted the {@link #id} of the run whose tables to show; null for the newest that has any */
    String render(@Nullable Long wanted) {
        List<ComponentStatus> statuses = verdict.statuses();
        List<Map.Entry<String, RunEntry>> all = statuses.stream()
                .flatMap(one ->
                        one.runs().stream().map(run -> Map.entry(one.component().title(), run)))
                .toList();
        Optional<Map.Entry<String, RunEntry>> shown = all.stream()
                .filter(run -> wanted == null ? !run.getValue().tables().isEmpty() : id(run.getValue()) == wanted)
                .max(Comparator.comparingLong(run -> id(run.getValue())));
        String noTables = wanted == null ? "No run has moved any rows yet." : "That run is no longer kept.";
        return Html.of(
                        """
                <!DOCTYPE html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="refresh" content="10">
                <title>RecordFerry</title>
                <link rel="stylesheet" href="status.css">
                </head>
                <body>
                <header><h1><a href=".">RecordFerry</a></h1>%s<span class="now">%s</span></header>
                <main>
                <section class="wide"><table>
                <thead><tr><th>Name</th><th>State</th><th>Position</th><th>Lag</th><th>Next run</th><th>Problems</th></tr></thead>
                <tbody>%s</tbody>
                </table></section>
                <section><h2>Recent runs</h2>%s</section>
                <section>%s</section>
                </main>
                </body>
                </html>
                """,
                        pill(verdict.tone(), verdict.headline()),
                        Wording.time(Instant.now()),
                        statuses.isEmpty()
                                ? Html.of(
                                        "<tr><td colspan=\"6\" class=\"note\">The settings have no exporter, importer, follower or backfill.</td></tr>")
                                : Html.join(statuses.stream().map(StatusPage::row)),
                        all.isEmpty()
                                ? note("No run is recorded yet.")
                                : charts(shown.map(run -> id(run.getValue())).orElse(0L)),
                        shown.map(run -> tables(run.getKey(), run.getValue()))
                                .orElseGet(() -> Html.of("<h2>Tables</h2>%s", note(noTables))))
                .markup();
    }

    /** It stays the same while a failure repeats. */
    private static long id(RunEntry run) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, run.firstBegan());
    }

    private static Html row(ComponentStatus status) {
        Optional<Instant> next =
                status.component() instanceof Pipeline pipeline ? pipeline.nextRun() : Optional.empty();
        return Html.of(
                """
                <tr><th scope="row">%s<small>%s</small></th><td>%s</td><td class="short">%s</td><td class="short">%s</td>\
                <td class="short">%s</td><td class="error">%s</td></tr>""",
                status.component().title(),
                status.component().description(),
                pill(status.state().tone(), status.state().label()),
                status.active() != null
                        ? status.active().describe()
                        : status.position().isEmpty() ? "–" : status.position(),
                status.lag().map(Wording::duration).orElse("–"),
                next.map(time -> Html.of(
                                "in %s<small>%s</small>",
                                Wording.duration(ObjectUtils.max(Duration.ZERO, Duration.between(Instant.now(), time))),
                                Wording.time(time)))
                        .orElse(Html.of("–")),
                Html.join(Stream.concat(
                        status.findings().stream().map(found -> finding("", found)),
                        Stream.ofNullable(status.mended()).map(found -> finding("Past: ", found)))));
    }

    private static Html finding(String mark, Finding finding) {
        return Html.of(
                "<p>%s%s<small>%s</small></p>",
                mark,
                String.join(
                        " ", finding.problems().stream().map(Problem::summary).toList()),
                finding.heading());
    }

    private Html charts(long shown) {
        return Html.of(
                """
                %s<p class="note"><span class="key done"></span>done <span class="key warning"></span>warning \
                <span class="key failed"></span>failed &middot; Height is duration. Click a run for its tables.</p>""",
                Html.join(verdict.statuses().stream()
                        .filter(one -> !one.runs().isEmpty())
                        .map(one -> chart(one.component().title(), one.runs(), shown))));
    }

    /** The newest run is on the right. */
    private static Html chart(String title, List<RunEntry> records, long shown) {
        Duration longest = records.stream()
                .map(RunEntry::took)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        Stream<Html> bars = IntStream.range(0, records.size()).mapToObj(i -> {
            RunEntry run = records.get(i);
            long height = Math.max(4, HEIGHT * run.took().toMillis() / Math.max(1, longest.toMillis()));
            long x = (long) BAR * (SLOTS - records.size() + i);
            return Html.of(
                    """
                    <a href="?run=%s"><title>%s: %s</title><rect class="%s" x="%s" width="%s" height="%s"/>\
                    <rect class="%s" x="%s" y="%s" width="%s" height="%s" rx="2"/></a>""",
                    id(run),
                    Wording.time(run.began()),
                    (run.summary() + " " + run.safeProblems()).strip(),
                    id(run) == shown ? "slot shown" : "slot",
                    x,
                    BAR,
                    HEIGHT,
                    run.result().label(),
                    x + 2,
                    HEIGHT - height,
                    BAR - 4,
                    height);
        });
        return Html.of(
                """
                <figure><figcaption>%s<span>%s, longest %s</span></figcaption><svg viewBox="0 0 %s %s">%s</svg></figure>""",
                title,
                Wording.count(records.size(), "run"),
                Wording.duration(longest),
                BAR * SLOTS,
                HEIGHT,
                Html.join(bars));
    }

    private static Html tables(String title, RunEntry run) {
        return Html.of(
                "<h2>%s<span>%s</span></h2><p>%s</p>%s",
                title,
                Wording.time(run.began()),
                (run.summary() + " " + run.safeProblems()).strip(),
                run.tables().isEmpty()
                        ? ""
                        : Html.of(
                                "<table><thead><tr><th>Table</th><th class=\"number\">Rows</th><th>Changes</th></tr></thead><tbody>%s</tbody></table>",
                                Html.join(run.tables().stream()
                                        .map(table -> Html.of(
                                                "<tr><td>%s</td><td class=\"number\">%s</td><td>%s</td></tr>",
                                                table.table(), Wording.number(table.rows()), table.text())))));
    }

    private static Html pill(Tone tone, String text) {
        return Html.of("<span class=\"pill %s\">%s</span>", tone.name().toLowerCase(Locale.ROOT), text);
    }

    private static Html note(String text) {
        return Html.of("<p class=\"note\">%s</p>", text);
    }
}
