package dev.recordferry.app.monitor;

import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The runs' durations as bars, oldest on the left. A run that went wrong has its icon above its bar. */
record RunChart(List<RunEntry> runs) {
    /** The width for each run, and the size of an icon. */
    private static final int SLOT = 16;

    private static final int FEWEST_SLOTS = 36;
    private static final int TALLEST = 40;
    private static final int SHORTEST = 3;
    private static final int HEIGHT = TALLEST + SLOT;

    Html render() {
        int slots = Math.max(FEWEST_SLOTS, runs.size());
        Duration longest =
                runs.stream().map(RunEntry::took).max(Comparator.naturalOrder()).orElseThrow();
        return Html.of(
                """
                <figure><svg class="chart" viewBox="0 0 %s %s" role="img" aria-label="The durations of the runs listed below">%s</svg>\
                <figcaption class="note">Durations, oldest first. The longest is %s.</figcaption></figure>""",
                SLOT * slots,
                HEIGHT,
                Html.join(IntStream.range(0, runs.size()).mapToObj(i -> bar(runs.get(i), SLOT * i, longest))),
                Wording.duration(longest));
    }

    private static Html bar(RunEntry run, int x, Duration longest) {
        long height = Math.max(SHORTEST, TALLEST * run.took().toMillis() / Math.max(1, longest.toMillis()));
        Badge badge = Badge.of(run.result());
        return Html.of(
                """
                <g class="%s" transform="translate(%s %s)"><title>%s: %s, %s</title>\
                <rect x="2" y="%s" width="%s" height="%s" rx="2"/>%s</g>""",
                badge.cssClass(),
                x,
                TALLEST - height,
                Wording.time(run.began()),
                run.result().label(),
                Wording.duration(run.took()),
                SLOT,
                SLOT - 4,
                height,
                run.result().good() ? Html.NONE : Html.of("<path d=\"%s\"/>", badge.path()));
    }
}
