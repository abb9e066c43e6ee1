package dev.recordferry.app.monitor;

import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runtime.Outcome.TableResult;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The stored runs of one exporter or importer on the status page, newest first.
 *
 * @param inFull the {@link #id} of a run to show open, with all of its tables and definitions
 */
record RunHistory(ComponentStatus status, @Nullable Long inFull) {
    /** How many runs the style sheet shows until the reader asks for all. */
    private static final int FIRST_RUNS = 4;

    /** How many tables and definitions a run lists, so that a schema's size does not multiply the page's. */
    private static final int LISTED = 15;

    /** It stays the same while a failure repeats. */
    static long id(RunEntry run) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, run.firstBegan());
    }

    Html render() {
        List<RunEntry> runs = new ArrayList<>(status.runs());
        Collections.reverse(runs);
        Html showAll = runs.size() <= FIRST_RUNS
                ? Html.NONE
                : Html.of("<label class=\"note\"><input type=\"checkbox\">Show all %s</label>", runs.size());
        return Html.of(
                """
                <article id="history-%s" class="card"><div class="heading"><h3>%s</h3>%s</div>%s<div class="runs">%s</div></article>""",
                status.component().id(),
                status.component().title(),
                showAll,
                new RunChart(status.runs()).render(),
                Html.join(runs.stream().map(this::run)));
    }

    private Html run(RunEntry run) {
        boolean whole = inFull != null && inFull == id(run);
        int limit = whole ? Integer.MAX_VALUE : LISTED;
        String anchor = "run-" + status.component().id() + "-" + id(run);
        Html more = Math.max(run.tables().size(), run.definitions().size()) <= limit
                ? Html.NONE
                : Html.of(
                        "<p><a href=\"?run=%s#%s\">Show this run in full: %s, %s</a></p>",
                        id(run),
                        anchor,
                        Wording.count(run.tables().size(), "table"),
                        Wording.count(run.definitions().size(), "changed definition"));
        Html body = Html.join(Stream.of(
                ProblemText.of(run.problems()),
                definitions(run.definitions(), limit),
                tables(run.tables(), limit),
                more));
        return Html.of(
                """
                <details id="%s"%s><summary><span class="heading">%s %s <span class="note">took %s</span></span> \
                %s</summary><div class="body">%s</div></details>""",
                anchor,
                whole ? " open" : "",
                Badge.of(run.result()).pill(run.result().label()),
                Html.time(run.began()),
                Wording.duration(run.took()),
                outcome(run),
                body.markup().isBlank() ? Html.of("<p class=\"note\">It changed no table.</p>") : body);
    }

    /** Its own summary comes first, whatever went wrong afterwards. A preview is hidden while the entry is open. */
    private static Html outcome(RunEntry run) {
        String repeats = run.count() == 1
                ? ""
                : Wording.count(run.count(), "time") + " since " + Wording.time(run.firstBegan()) + ".";
        String definitions = run.definitions().isEmpty()
                ? ""
                : Wording.count(run.definitions().size(), "changed definition") + ".";
        return Html.of("""
                <span class="outcome">%s</span> <span class="outcome preview">%s</span> \
                <span class="note">%s</span> <span class="note preview">%s</span>""", run.summary(), firstProblem(run), repeats, definitions);
    }

    /** Its first sentence, without the list or the remedy that follows. */
    private static String firstProblem(RunEntry run) {
        return run.problems().stream()
                .flatMap(problem -> problem.summary().lines())
                .findFirst()
                .map(line -> StringUtils.stripEnd(StringUtils.substringBefore(line, ". "), ".:") + ".")
                .orElse("");
    }

    private static Html definitions(List<String> definitions, int limit) {
        return definitions.isEmpty()
                ? Html.NONE
                : Html.of(
                        "<h4>Changed definitions</h4><ul>%s</ul>",
                        Html.join(definitions.stream().limit(limit).map(change -> Html.of("<li>%s</li>", change))));
    }

    private static Html tables(List<TableResult> tables, int limit) {
        if (tables.isEmpty()) {
            return Html.NONE;
        }
        return Html.of(
                """
                <table><thead><tr><th scope="col">Table</th><th scope="col" class="number">Rows</th><th scope="col">Changes</th></tr></thead>\
                <tbody>%s</tbody></table>""",
                Html.join(tables.stream()
                        .sorted(Comparator.comparingLong(TableResult::rows).reversed())
                        .limit(limit)
                        .map(table -> Html.of(
                                "<tr><th scope=\"row\">%s</th><td class=\"number\">%s</td><td>%s</td></tr>",
                                table.table(), Wording.number(table.rows()), table.text()))));
    }
}
