package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The text of the {@code status} command. Unlike the page, it has the details of each problem. */
public final class StatusText {
    private final List<String> lines = new ArrayList<>();

    private StatusText() {}

    public static List<String> of(Verdict verdict, boolean withRuns) {
        StatusText text = new StatusText();
        for (ComponentStatus status : verdict.statuses()) {
            text.addStatus(status);
            if (withRuns && status.component() instanceof Pipeline) {
                text.addRuns(status.runs());
            }
        }
        List<String> troubled = verdict.statuses().stream()
                .filter(status -> !status.healthy())
                .map(status ->
                        status.component().title() + " (" + status.state().label() + ")")
                .toList();
        text.add(
                0,
                StringUtils.capitalize(verdict.headline())
                        + (troubled.isEmpty() ? "" : ": " + String.join(", ", troubled)) + ".");
        return text.lines;
    }

    private void addStatus(ComponentStatus status) {
        if (status.stored() == null) {
            add(
                    0,
                    StringUtils.capitalize(status.component().title()) + ": "
                            + status.state().label() + ".");
        } else {
            lines.addAll(status.stored().lines());
        }
        ActiveRun active = status.active();
        if (active != null) {
            add(1, "Running since " + Wording.time(active.began()) + ": " + active.describe());
        }
        for (Finding finding : status.findings()) {
            boolean introduced = !finding.heading().isEmpty();
            if (introduced) {
                add(1, finding.heading() + ":");
            }
            finding.problems().forEach(problem -> add(introduced ? 2 : 1, problem.message()));
        }
        if (status.pastError() != null) {
            add(1, status.pastError().heading() + ". That is past.");
        }
    }

    private void addRuns(List<RunEntry> runs) {
        add(1, runs.isEmpty() ? "No run is recorded." : "Recorded runs, oldest first:");
        for (RunEntry run : runs) {
            String repeats = run.count() == 1
                    ? ""
                    : ", " + Wording.count(run.count(), "time") + " since " + Wording.time(run.firstBegan());
            // The runs of version 0.1 have no duration.
            String took = run.took().isZero() ? "" : " in " + Wording.duration(run.took());
            add(2, Wording.time(run.began()) + "  " + run.result().label() + took + repeats);
            add(3, run.summary());
            run.tables().forEach(table -> add(3, table.table() + ": " + table.text()));
            if (!run.definitions().isEmpty()) {
                add(3, "Changed definitions:");
                run.definitions().forEach(change -> add(4, change));
            }
            run.problems().forEach(problem -> add(3, problem.message()));
        }
    }

    private void add(int depth, String text) {
        text.lines().forEach(line -> lines.add("  ".repeat(depth) + line));
    }
}
