package dev.recordferry.app;

import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.runtime.Report;

/** Under which name a command's job reaches {@code notify.url}. Only a job of the same name ends a failure. */
public enum Notify {
    NEVER,
    /** As the exporter, importer or backfill itself, just like a scheduled run. */
    AS_RUN,
    AS_VERIFICATION;

    public static Notify unlessDryRun(boolean dryRun) {
        return dryRun ? NEVER : AS_RUN;
    }

    public Notifier.Run begin(Ferry ferry, Component component, Report report) {
        Notifier notifier = ferry.failures().notifier();
        return switch (this) {
            case NEVER -> Notifier.Run.SILENT;
            case AS_RUN ->
                component instanceof Pipeline pipeline
                        ? ferry.beginRun(pipeline, report)
                        : notifier.begin(component.title(), report);
            case AS_VERIFICATION -> notifier.begin("verify " + component.name(), report);
        };
    }
}
