package dev.recordferry.app.pipeline;

import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.runtime.Outcome;
import java.time.Instant;
import java.util.Comparator;
import java.util.Date;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import org.quartz.CronScheduleBuilder;
import org.quartz.TriggerBuilder;

/** One named exporter or importer. */
public sealed interface Pipeline extends Component permits ExportPipeline, ImportPipeline {
    PipelineSettings settings();

    @Override
    default String name() {
        return settings().name();
    }

    @Override
    default String settingsKey() {
        return settings().key();
    }

    @Override
    default boolean enabled() {
        return settings().enabled();
    }

    /** When its cron next fires, on whichever host. */
    default Optional<Instant> nextRun() {
        TimeZone zone = TimeZone.getTimeZone(settings().timeZone());
        return settings().cron().stream()
                .filter(cron -> enabled())
                .map(cron -> CronScheduleBuilder.cronSchedule(cron).inTimeZone(zone))
                .map(schedule -> TriggerBuilder.newTrigger()
                        .withSchedule(schedule)
                        .build()
                        .getFireTimeAfter(null))
                .filter(Objects::nonNull)
                .map(Date::toInstant)
                .min(Comparator.naturalOrder());
    }

    /** One run with the options that a schedule uses. */
    Outcome runScheduled();

    /** Aborts the run in progress, if there is one, leaving nothing half done. */
    void fail(Throwable failure);
}
