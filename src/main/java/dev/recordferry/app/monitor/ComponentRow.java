package dev.recordferry.app.monitor;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Finding;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.ActiveRun;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/** One component on the status page: its state, position and lag, its run under way, and its past error. */
record ComponentRow(ComponentStatus status) {

    Html render() {
        return Html.of(
                """
                <li id="state-%s" class="component"><div><div class="heading"><h3>%s</h3>%s</div><p class="note">%s</p></div>\
                <dl>%s</dl>%s%s</li>""",
                status.component().id(),
                status.component().title(),
                Badge.pill(status.state()),
                status.component().description(),
                facts(),
                status.active() == null ? Html.NONE : active(status.active()),
                status.pastError() == null ? Html.NONE : past(status.pastError()));
    }

    private Html facts() {
        Instant now = status.readAt();
        Optional<Html> position = Optional.of(status.position())
                .filter(words -> !words.isEmpty())
                .map(words -> Html.of("<div class=\"position\"><dt>Position</dt><dd>%s</dd></div>", words));
        Optional<Html> lag =
                Optional.ofNullable(status.asOf()).map(time -> fact("lag", "Lag", between(time, now), time));
        Optional<Html> success = Optional.ofNullable(status.lastSuccess())
                .map(time -> fact("success", "Last success", between(time, now) + " ago", time));
        Optional<Html> next = nextRun().map(time -> fact("next", "Next run", "in " + between(now, time), time));
        return Html.join(Stream.of(position, lag, success, next).flatMap(Optional::stream));
    }

    private Optional<Instant> nextRun() {
        return status.component() instanceof Pipeline pipeline ? pipeline.nextRun() : Optional.empty();
    }

    private static Html fact(String cssClass, String name, String value, Instant time) {
        return Html.of(
                "<div class=\"%s\"><dt>%s</dt><dd>%s</dd><dd class=\"note\">%s</dd></div>",
                cssClass, name, value, Html.time(time));
    }

    private Html active(ActiveRun run) {
        Html bar = run.total() == 0
                ? Html.NONE
                : Html.of(
                        "<progress aria-label=\"%s\" value=\"%s\" max=\"%s\"></progress>",
                        run.phase(), run.done(), Math.max(run.done(), run.total()));
        return Html.of(
                """
                <div id="active-%s" class="active"><p>%s</p>%s<p class="note">Under way for %s, since %s</p></div>""",
                status.component().id(),
                run.describe(),
                bar,
                between(run.began(), status.readAt()),
                Html.time(run.began()));
    }

    private Html past(Finding pastError) {
        return Html.of(
                """
                <details id="past-%s" class="past"><summary><b>Past error.</b> %s</summary>%s</details>""", status.component().id(), ProblemText.heading(pastError), ProblemText.of(pastError.problems()));
    }

    private static String between(Instant earlier, Instant later) {
        return Wording.duration(ObjectUtils.max(Duration.ZERO, Duration.between(earlier, later)));
    }
}
