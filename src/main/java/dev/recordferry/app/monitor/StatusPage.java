package dev.recordferry.app.monitor;

import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Finding;
import dev.recordferry.app.status.State;
import dev.recordferry.app.status.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The status page: the verdict, what to do, each component's state, and the recent runs. It is complete without
 * {@code status.js}, which refreshes it in place. An element that can come and go has an id, by which the script tells
 * it from its siblings.
 */
record StatusPage(Verdict verdict) {

    /** @param inFull the {@link RunHistory#id} of a run to show with all of its tables */
    String render(@Nullable Long inFull) {
        String headline = StringUtils.capitalize(verdict.headline());
        Badge badge = Badge.of(verdict.tone());
        List<ComponentStatus> statuses = verdict.statuses();
        Html now = Html.time(Instant.now());
        return Html.of(
                        """
                <!DOCTYPE html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <title>%s - RecordFerry</title>
                <link rel="stylesheet" href="status.css">
                <script src="status.js" defer></script>
                <noscript><meta http-equiv="refresh" content="60"></noscript>
                </head>
                <body>
                <div id="stale" role="alert"></div>
                <main>
                <header><h1><a href=".">RecordFerry</a></h1><p class="note">As of <span id="updated">%s</span></p></header>
                <p id="verdict" class="%s" role="status">%s%s</p>
                %s
                %s
                %s
                </main>
                </body>
                </html>
                """,
                        headline,
                        now,
                        badge.cssClass(),
                        badge.icon(),
                        headline,
                        section(
                                "problems",
                                "What to do",
                                statuses.stream()
                                        .filter(status -> !status.findings().isEmpty())
                                        .map(this::problems)
                                        .toList()),
                        section("components", "Current state", List.of(components())),
                        section(
                                "history",
                                "Recent runs",
                                statuses.stream()
                                        .filter(status -> !status.runs().isEmpty())
                                        .map(status -> new RunHistory(status, inFull).render())
                                        .toList()))
                .markup();
    }

    private static Html section(String id, String title, List<Html> cards) {
        return cards.isEmpty()
                ? Html.NONE
                : Html.of(
                        "<section id=\"%s\"><h2>%s</h2><div class=\"cards\">%s</div></section>",
                        id, title, Html.join(cards.stream()));
    }

    private Html components() {
        if (verdict.statuses().isEmpty()) {
            return Html.of("<p class=\"card\">The settings have no exporter, importer, follower or backfill.</p>");
        }
        return Html.of(
                "<ul class=\"card\">%s</ul>",
                Html.join(verdict.statuses().stream().map(status -> new ComponentRow(status).render())));
    }

    private Html problems(ComponentStatus status) {
        return Html.of(
                "<article id=\"problems-%s\" class=\"card\"><h3>%s</h3>%s</article>",
                status.component().id(),
                status.component().title(),
                Html.join(status.findings().stream().map(this::finding)));
    }

    private Html finding(Finding finding) {
        return Html.of(
                "<div class=\"finding\"><p class=\"heading\">%s <span class=\"note\">%s</span></p>%s</div>",
                Badge.pill(finding.state()),
                ProblemText.heading(finding),
                exporterThatShows(finding)
                        .map(exporter -> Html.of(
                                "<p>The reason and the remedy are under <a href=\"#problems-%s\">%s</a>.</p>",
                                exporter.component().id(), exporter.component().title()))
                        .orElseGet(() -> ProblemText.of(finding.problems())));
    }

    /** An exporter's failure is a finding of each of its importers too, but is spelled out only once. */
    private Optional<ComponentStatus> exporterThatShows(Finding finding) {
        if (finding.state() != State.EXPORTER_FAILING) {
            return Optional.empty();
        }
        List<String> summaries = ProblemText.summaries(finding.problems());
        return verdict.statuses().stream()
                .filter(status -> status.findings().stream()
                        .anyMatch(own -> own.state() == State.FAILING
                                && Objects.equals(own.time(), finding.time())
                                && ProblemText.summaries(own.problems()).equals(summaries)))
                .findFirst();
    }
}
