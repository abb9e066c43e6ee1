package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.importer.ImportCheck;
import dev.recordferry.importer.Importer;
import dev.recordferry.importer.ImporterStatus;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.runlog.StoredRunLog;
import dev.recordferry.importer.verify.Verification;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.runlog.ExportLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Runs an importer through its route. */
public final class ImportPipeline extends Pipeline {
    private final ImportContext context;
    private final Importer importer;

    public ImportPipeline(ImportContext context, Routes routes) {
        super("import", context.settings().pipeline(), context.runs().storage(), routes);
        this.context = context;
        this.importer = new Importer(context, this::nextRun);
        routes.checkTableNames(id(), context.routeTables());
    }

    public Outcome importPending(ImportOptions options) {
        return importer.importPending(options, this::runRoute);
    }

    /** A route file that does not load fails the import like anything else, so that it is recorded. */
    private void runRoute() {
        try {
            startIn(routes);
        } catch (RuntimeException e) {
            fail(e);
            return;
        }
        routes.send(id(), this::fail);
    }

    public Outcome verify() {
        return new Verification(context).run();
    }

    public Optional<Duration> maxLag() {
        return Optional.ofNullable(context.settings().maxLag());
    }

    public ImporterStatus status() {
        return ImporterStatus.of(context);
    }

    @Override
    public RunLog runLog() {
        return StoredRunLog.read(context);
    }

    /** Its exporter's current status, as the bucket tells. It has no entries. */
    public RunLog exporterLog() {
        return new ExportLog(context.runs()).current();
    }

    /** Empty if the bucket lacks that run. */
    public Optional<Instant> publishedAt(long run) {
        return context.runs().manifest(run).map(Manifest::time);
    }

    @Override
    public String description() {
        return "from " + context.runs().storage().locate("") + " to "
                + settings().database().describe();
    }

    @Override
    Map<String, Object> beans() {
        return Map.of(id(), importer, "ledger-" + id(), importer.ledger(), "workers-" + id(), newWorkers());
    }

    @Override
    public Outcome runScheduled() {
        return importPending(ImportOptions.SCHEDULED);
    }

    @Override
    public Outcome check() {
        startIn(routes);
        return new ImportCheck(context).run();
    }

    @Override
    public void fail(Throwable failure) {
        importer.fail(failure);
    }
}
