package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;

import dev.recordferry.importer.load.BatchStream;
import dev.recordferry.importer.load.FileGroup;
import dev.recordferry.importer.load.RowLoader;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.model.Batch;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One named importer. Its public steps are those that {@code routes/import.yaml} calls. It makes one import at a time. */
public final class Importer {
    private static final int ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

    private final ImportContext mirror;
    private volatile @Nullable ImportRun current;

    public Importer(ImportContext mirror) {
        this.mirror = mirror;
    }

    /** Applies what is pending, by way of the route. Begins again if the target ends it to resolve a deadlock. */
    public Outcome importPending(ImportOptions options, Runnable route) {
        boolean partlyCommitted = false;
        for (int attempt = 1; ; attempt++) {
            try (ImportRun run = new ImportRun(mirror, options, partlyCommitted)) {
                current = run;
                route.run();
                if (!run.deadlocked() || attempt == ATTEMPTS) {
                    return run.outcome();
                }
                partlyCommitted = run.committedSomeRows();
            } finally {
                current = null;
            }
            mirror.report()
                    .line(
                            "A deadlock with another session on the target rolled the transaction back. Trying again (attempt "
                                    + (attempt + 1) + " of " + ATTEMPTS + ").");
            LockSupport.parkNanos(FIRST_PAUSE.toNanos() << (attempt - 1));
        }
    }

    /** Ends the import that is under way, if one is, without committing it. */
    public void fail(Throwable failure) {
        ImportRun run = current;
        if (run != null) {
            run.failure().record(failure);
        }
    }

    /** The route's idempotent repository. */
    public LedgerRepository ledger() {
        return new LedgerRepository(this::run);
    }

    public ImportRun lockLedger() {
        run().lock();
        return run();
    }

    public void prepareTables() {
        run().work().ifPresent(RowLoader::prepare);
    }

    public BatchStream findKeylessReplacements() {
        return run().work().map(RowLoader::clearings).orElse(BatchStream.NONE);
    }

    public List<PendingRun> pendingRuns() {
        return run().work().map(RowLoader::pendingRuns).orElse(List.of());
    }

    public List<FileGroup> files(PendingRun pending) {
        return run().work().orElseThrow().stretches(pending);
    }

    public BatchStream checkAndRead(FileGroup files) {
        return run().work().orElseThrow().read(files);
    }

    public BatchStream findSurplus() {
        return run().work().map(RowLoader::surplus).orElse(BatchStream.NONE);
    }

    public Iterator<Batch> batches(BatchStream batches) {
        return batches.iterator();
    }

    public void askFilters(Batch batch) {
        mirror.filters().apply(batch);
    }

    public void stage(Batch batch) {
        run().work().orElseThrow().stage(batch);
    }

    public void write() {
        run().work().ifPresent(RowLoader::write);
    }

    /** A dry run ends here, since the steps that follow take the rows for committed. */
    public void commitWithLedger(Exchange exchange) {
        run().commit();
        exchange.setRouteStop(run().dryRun());
    }

    private ImportRun run() {
        return requireNonNull(current, "The import route runs only as part of an import");
    }
}
