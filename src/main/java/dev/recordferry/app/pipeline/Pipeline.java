package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.Storage;
import java.time.Instant;
import java.util.Comparator;
import java.util.Date;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.ExecutorService;
import org.quartz.CronScheduleBuilder;
import org.quartz.TriggerBuilder;

/** One named exporter or importer, with its database, its bucket and its route. */
public abstract sealed class Pipeline extends Component permits ExportPipeline, ImportPipeline {

    private final PipelineSettings settings;
    private final Storage storage;

    Pipeline(String verb, PipelineSettings settings, Storage storage, Routes routes) {
        super(verb + "er", verb, settings.name(), settings.enabled(), routes);
        this.settings = settings;
        this.storage = storage;
    }

    public PipelineSettings settings() {
        return settings;
    }

    /** When its cron next fires, on whichever host. */
    public Optional<Instant> nextRun() {
        return nextRunAfter(Instant.now());
    }

    /** Quartz is asked, so that a time which daylight saving skips or repeats counts as it does for the scheduler. */
    public Optional<Instant> nextRunAfter(Instant time) {
        Date after = Date.from(time);
        TimeZone zone = TimeZone.getTimeZone(settings.timeZone());
        return settings.cron().stream()
                .filter(cron -> enabled())
                .map(cron -> CronScheduleBuilder.cronSchedule(cron).inTimeZone(zone))
                .map(schedule -> TriggerBuilder.newTrigger()
                        .withSchedule(schedule)
                        .startAt(after)
                        .build()
                        .getFireTimeAfter(after))
                .filter(Objects::nonNull)
                .map(Date::toInstant)
                .min(Comparator.naturalOrder());
    }

    /** Its bucket and prefix. */
    public String location() {
        return storage.locate("");
    }

    ExecutorService newWorkers() {
        return routes.newWorkers(id(), settings.jobs());
    }

    /** One run with the options that a schedule uses. */
    public abstract Outcome runScheduled();

    /** Its recent runs on any host, read from the bucket or the target. Throws if that cannot be read. */
    public abstract RunLog runLog();

    /** Aborts the run in progress, if there is one, leaving nothing half done. */
    public abstract void fail(Throwable failure);

    public void close() {
        storage.close();
    }
}
