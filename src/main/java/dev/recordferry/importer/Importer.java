package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;

import dev.failsafe.RetryPolicy;
import dev.recordferry.importer.load.BatchStream;
import dev.recordferry.importer.load.FileGroup;
import dev.recordferry.importer.load.KeepPolicy;
import dev.recordferry.importer.load.PreparedImport;
import dev.recordferry.importer.load.RowLoader;
import dev.recordferry.importer.load.RowReader;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.importer.runlog.ImportRecorder;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runlog.RunTracker;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Retry;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One named importer. Its public steps are those that {@code routes/import.yaml} calls. It makes one import at a time. */
public final class Importer {
    private static final int ATTEMPTS = 6;

    private final ImportContext context;
    private final RunTracker tracker;
    private final Supplier<Optional<Instant>> nextDue;
    private volatile @Nullable ImportRun current;

    /** @param nextDue when its schedule next fires */
    public Importer(ImportContext context, Supplier<Optional<Instant>> nextDue) {
        this.tracker = new RunTracker(context.report());
        this.context = context.reportingTo(tracker);
        this.nextDue = nextDue;
    }

    /** Applies the pending runs through the route. If a bulk load or a comparison fails, it starts over without. */
    public Outcome importPending(ImportOptions options, Runnable route) {
        try (ImportRecorder recorder = new ImportRecorder(context, tracker, options.dryRun(), nextDue)) {
            return importPending(options, true, new Attempts(route, recorder, new AtomicBoolean()));
        }
    }

    /** What the attempts at one import share. */
    private record Attempts(Runnable route, ImportRecorder recorder, AtomicBoolean partlyCommitted) {}

    private Outcome importPending(ImportOptions options, boolean shortcuts, Attempts attempts) {
        try {
            return importAsPlanned(options, shortcuts, attempts);
        } catch (BulkLoadException failed) {
            context.report().line(failed.getMessage() + " Starting over with all indexes and foreign keys in place.");
            return importPending(options, false, attempts);
        } catch (ComparisonException failed) {
            context.report().line(failed.getMessage() + " Starting over with all rows.");
            return importPending(options, false, attempts);
        } catch (KeepPolicy.ReloadNeeded reload) {
            context.report().line(reload.getMessage());
            return importPending(options.reloading(reload.tables()), shortcuts, attempts);
        }
    }

    /** Retries if the target rolls back to resolve a deadlock. */
    private Outcome importAsPlanned(ImportOptions options, boolean shortcuts, Attempts attempts) {
        AtomicBoolean partlyCommitted = attempts.partlyCommitted();
        return Retry.run(
                attempt -> {
                    try (ImportRun run =
                            new ImportRun(context, attempts.recorder(), options, partlyCommitted.get(), shortcuts)) {
                        current = run;
                        attempts.route().run();
                        partlyCommitted.set(run.committedSomeRows());
                        if (run.deadlocked() && attempt < ATTEMPTS) {
                            throw new DeadlockException();
                        }
                        if (run.failure().get().orElse(null) instanceof KeepPolicy.ReloadNeeded reload) {
                            throw reload;
                        }
                        run.bulkLoadFailure().ifPresent(reason -> {
                            throw new BulkLoadException(reason);
                        });
                        if (run.needsAllRows()) {
                            throw new ComparisonException();
                        }
                        return run.outcome();
                    } finally {
                        current = null;
                    }
                },
                this::retryPolicy);
    }

    private RetryPolicy<Outcome> retryPolicy() {
        return RetryPolicy.<Outcome>builder()
                .handle(DeadlockException.class)
                .withMaxAttempts(ATTEMPTS)
                .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(2))
                .onRetryScheduled(retry -> context.report()
                        .line(retry.getLastException().getMessage() + " Trying again (attempt "
                                + (retry.getAttemptCount() + 1) + " of " + ATTEMPTS + ")."))
                .build();
    }

    private static final class DeadlockException extends FerryException {
        private static final long serialVersionUID = 1L;

        DeadlockException() {
            super("A deadlock with another session on the target rolled the transaction back", "");
        }
    }

    private static final class BulkLoadException extends FerryException {
        private static final long serialVersionUID = 1L;

        BulkLoadException(String reason) {
            super("The bulk load was rolled back, because " + reason, "");
        }
    }

    private static final class ComparisonException extends FerryException {
        private static final long serialVersionUID = 1L;

        ComparisonException() {
            super("The rows that differ could not be written on their own, so they were rolled back", "");
        }
    }

    /** Ends the current import, if there is one, without committing it. */
    public void fail(Throwable failure) {
        Optional.ofNullable(current).ifPresent(run -> run.fail(failure));
    }

    /** The route's idempotent repository. */
    public LedgerRepository ledger() {
        return new LedgerRepository(() -> run().prepared().map(PreparedImport::counts));
    }

    public ImportRun lockLedger() {
        run().lockAndPlan();
        return run();
    }

    public void prepareTables() {
        run().prepareTables();
    }

    public BatchStream findKeylessReplacements() {
        return reader().map(RowReader::keylessDeletes).orElse(BatchStream.NONE);
    }

    public List<PendingRun> pendingRuns() {
        return run().prepared()
                .map(load -> load.attempt().plan().pending().runs())
                .orElse(List.of());
    }

    public List<FileGroup> files(PendingRun pending) {
        return reader().orElseThrow().files(pending);
    }

    public BatchStream checkAndRead(FileGroup files) {
        return reader().orElseThrow().read(files);
    }

    public BatchStream findSurplus() {
        return reader().map(RowReader::surplusDeletes).orElse(BatchStream.NONE);
    }

    public Iterator<Batch> batches(BatchStream batches) {
        return batches.iterator();
    }

    public void askFilters(Batch batch) {
        context.filters().apply(batch);
    }

    public void stage(Batch batch) {
        new RowLoader(run().prepared().orElseThrow()).stage(batch);
    }

    public void write() {
        run().write();
    }

    /** A dry run ends here, since the steps that follow assume that the rows were committed. */
    public void commitWithLedger(Exchange exchange) {
        run().commit();
        exchange.setRouteStop(run().dryRun());
    }

    private Optional<RowReader> reader() {
        return run().prepared().map(RowReader::new);
    }

    private ImportRun run() {
        return requireNonNull(current, "The import route runs only as part of an import");
    }
}
