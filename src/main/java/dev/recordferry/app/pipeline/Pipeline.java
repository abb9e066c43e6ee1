package dev.recordferry.app.pipeline;

import dev.recordferry.app.schedule.Schedules;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.runtime.Outcome;
import java.time.Instant;
import java.util.NoSuchElementException;
import java.util.Optional;

/** One named exporter or importer. */
public sealed interface Pipeline extends Component permits ExportPipeline, ImportPipeline {
    PipelineSettings settings();

    @Override
    default String name() {
        return settings().name();
    }

    @Override
    default String key() {
        return settings().key();
    }

    @Override
    default boolean enabled() {
        return settings().enabled();
    }

    /** When its cron next fires, on whichever host. */
    default Optional<Instant> nextRun() {
        try {
            return enabled() ? Optional.of(Schedules.next(settings())) : Optional.empty();
        } catch (NoSuchElementException never) {
            return Optional.empty();
        }
    }

    /** Does what its schedule asks for. */
    Outcome runScheduled();

    /** Ends the run that is under way, if one is, leaving nothing half done. */
    void fail(Throwable failure);
}
