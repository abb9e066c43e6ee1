package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.importer.ImportCheck;
import dev.recordferry.importer.Importer;
import dev.recordferry.importer.ImporterStatus;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.verify.Verification;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** An importer with its database, its bucket and its route. */
public final class ImportPipeline implements Pipeline {
    private final ImportContext context;
    private final Importer importer;
    private final Routes routes;

    public ImportPipeline(ImportContext context, Routes routes) {
        this.context = context;
        this.importer = new Importer(context);
        this.routes = routes;
    }

    public Outcome importPending(ImportOptions options) {
        startIn(routes);
        return importer.importPending(options, () -> routes.send(id(), this::fail));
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
    public PipelineSettings settings() {
        return context.settings().pipeline();
    }

    @Override
    public String verb() {
        return "import";
    }

    @Override
    public String description() {
        return "from " + context.runs().storage().locate("") + " to "
                + settings().database().describe();
    }

    @Override
    public Map<String, Object> beans() {
        return Map.of(
                id(),
                importer,
                "ledger-" + id(),
                importer.ledger(),
                "workers-" + id(),
                routes.newWorkers(id(), settings().jobs()));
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

    @Override
    public void close() {
        context.runs().storage().close();
    }
}
