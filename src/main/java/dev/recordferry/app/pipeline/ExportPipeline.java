package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.file.MaskFileWriter;
import dev.recordferry.exporter.ExportCheck;
import dev.recordferry.exporter.ExportRecorder;
import dev.recordferry.exporter.Exporter;
import dev.recordferry.exporter.ExporterStatus;
import dev.recordferry.exporter.pack.Packer;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runlog.RunTracker;
import dev.recordferry.model.runtime.Outcome;
import java.util.Collection;
import java.util.Map;

/** Runs an exporter through its route. */
public final class ExportPipeline extends Pipeline {
    private final ExportContext context;
    private final ExportRecorder recorder;
    private final Exporter exporter;

    public ExportPipeline(ExportContext context, Routes routes) {
        super("export", context.settings().pipeline(), context.runs().storage(), routes);
        RunTracker tracker = new RunTracker(context.report());
        this.context = context.reportingTo(tracker);
        this.recorder = new ExportRecorder(this.context, tracker, this::nextRun);
        this.exporter = new Exporter(this.context, recorder);
        routes.checkTableNames(id(), context.routeTables());
    }

    public Outcome export(ExportOptions options) {
        return exporter.export(options, () -> startIn(routes), () -> routes.send(id(), this::fail));
    }

    /** Takes all the exporters of the settings, since some may share this one's mask file. */
    public Outcome writeMasks(Collection<ExporterSettings> all) {
        return new ExportCheck(context).writeMasks(new MaskFileWriter(context.settings(), all));
    }

    public Outcome release() {
        return exporter.release();
    }

    public ExporterStatus status() {
        return ExporterStatus.of(context, recorder);
    }

    @Override
    public RunLog runLog() {
        return recorder.runLog();
    }

    @Override
    public String description() {
        return "from " + settings().database().describe() + " to "
                + context.runs().storage().locate("");
    }

    @Override
    Map<String, Object> beans() {
        return Map.of(id(), exporter, "packer-" + id(), new Packer(), "workers-" + id(), newWorkers());
    }

    @Override
    public Outcome runScheduled() {
        return export(ExportOptions.SCHEDULED);
    }

    @Override
    public Outcome check() {
        startIn(routes);
        return new ExportCheck(context).run();
    }

    @Override
    public void fail(Throwable failure) {
        exporter.fail(failure);
    }
}
