package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Batch;
import dev.recordferry.model.Outcome;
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

    private final Mirror mirror;
    private volatile @Nullable ImportRun current;

    public Importer(Mirror mirror) {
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
        run().work().ifPresent(Delivery::prepare);
    }

    public Batches findKeylessReplacements() {
        return run().work().map(Delivery::clearings).orElse(Batches.NONE);
    }

    public List<PendingRun> pendingRuns() {
        return run().work().map(Delivery::pendingRuns).orElse(List.of());
    }

    public List<Stretch> files(PendingRun pending) {
        return run().work().orElseThrow().stretches(pending);
    }

    public Batches checkAndRead(Stretch files) {
        return run().work().orElseThrow().read(files);
    }

    public Batches findSurplus() {
        return run().work().map(Delivery::surplus).orElse(Batches.NONE);
    }

    public Iterator<Batch> batches(Batches batches) {
        return batches.iterator();
    }

    public void askFilters(Batch batch) {
        mirror.filters().apply(batch);
    }

    public void stage(Batch batch) {
        run().work().orElseThrow().stage(batch);
    }

    public void write() {
        run().work().ifPresent(Delivery::write);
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
