package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.BackfillPipeline;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.app.schedule.LastRuns;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Reads what a component has stored, and applies the rules of its kind. */
public final class StatusReader {
    private final List<ExportPipeline> exporters;
    private final LastRuns ownRuns;
    private final Clock clock;

    /** @param exporters the enabled ones, among which an importer may find its own */
    public StatusReader(List<ExportPipeline> exporters, LastRuns ownRuns, Clock clock) {
        this.exporters = exporters;
        this.ownRuns = ownRuns;
        this.clock = clock;
    }

    public Verdict read(List<Component> components) {
        return new Verdict(components.stream().map(this::read).toList());
    }

    /** Asks its database and its bucket, and waits for them. Never throws: a failure to read becomes a finding. */
    public ComponentStatus read(Component component) {
        // The time is taken first, so that a slow answer makes nothing seem overdue.
        ComponentStatus.Builder status = new ComponentStatus.Builder(component, clock.instant());
        return status.build(status.ask(() -> apply(component, status)).orElse(State.NO_ANSWER));
    }

    private State apply(Component component, ComponentStatus.Builder status) {
        if (!component.enabled()) {
            return State.DISABLED;
        } else if (component instanceof ExportPipeline exporter) {
            return ExporterRules.apply(exporter, ownRuns.of(exporter), status);
        } else if (component instanceof ImportPipeline importer) {
            return new ImporterRules(importer, status).apply(exporterOf(importer), ownRuns.of(importer));
        } else if (component instanceof FollowPipeline follower) {
            return FollowerRules.apply(follower, status);
        }
        return BackfillRules.apply(((BackfillPipeline) component).status(), status);
    }

    private Optional<ExportPipeline> exporterOf(ImportPipeline importer) {
        return exporters.stream()
                .filter(exporter -> exporter.location().equals(importer.location()))
                .findFirst();
    }
}
