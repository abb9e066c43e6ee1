package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Batch;
import dev.recordferry.model.Outcome;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One named importer. Its public steps are those that {@code routes/import.yaml} calls. It makes one import at a time. */
public final class Importer {
    private final Mirror mirror;
    private volatile @Nullable ImportRun current;

    public Importer(Mirror mirror) {
        this.mirror = mirror;
    }

    /** Applies what is pending, by way of the route. */
    public Outcome importPending(ImportOptions options, Runnable route) {
        try (ImportRun run = new ImportRun(mirror, options)) {
            current = run;
            route.run();
            return run.outcome();
        } finally {
            current = null;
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

    public void commitWithLedger() {
        run().commit();
    }

    private ImportRun run() {
        return requireNonNull(current, "The import route runs only as part of an import");
    }
}
