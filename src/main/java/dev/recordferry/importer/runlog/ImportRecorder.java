package dev.recordferry.importer.runlog;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Ledger.RunTable;
import dev.recordferry.database.Target;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunTracker;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Records one import in the target, across its attempts. Its progress is stored on a connection that is open only for
 * that moment, and its end under the importer's lock. Failing to record is reported, and changes no result.
 */
public final class ImportRecorder implements AutoCloseable {
    /** The last phase in which an import may lack the importer's lock. */
    public static final String LOCKING = "Locking the ledger";

    private final ImportContext context;
    private final boolean dryRun;
    private final Supplier<Optional<Instant>> nextDue;
    private final WriteGuard guard;
    private final Instant began = Instant.now();
    private final RunTracker.Tracking tracking;
    private volatile boolean shownAsActive;
    private volatile Optional<Ledger.Entry> before = Optional.empty();
    private boolean ended;

    /**
     * Starts following the import.
     *
     * @param tracker the context's report
     * @param dryRun if so, nothing is written
     * @param nextDue when the importer's schedule next fires
     */
    public ImportRecorder(
            ImportContext context, RunTracker tracker, boolean dryRun, Supplier<Optional<Instant>> nextDue) {
        this.context = context;
        this.dryRun = dryRun;
        this.nextDue = nextDue;
        this.guard = new WriteGuard(context);
        this.tracking = tracker.track(began, this::storeProgress);
    }

    public Instant began() {
        return began;
    }

    public WriteGuard guard() {
        return guard;
    }

    private void storeProgress(ActiveRun run) {
        if (!dryRun && !guard.forbids()) {
            context.withRunTable(table -> storeProgress(table, run));
        }
    }

    /** A full pool may grant the connection only after the import has ended, which would then look killed. */
    private synchronized void storeProgress(RunTable table, ActiveRun run) {
        if (!ended && guard.allows(table)) {
            StoredRunLog.writeActive(table, run);
            shownAsActive = true;
        }
    }

    private synchronized void endProgress() {
        ended = true;
    }

    /** To be called with the ledger as it is under the importer's lock, before the import changes it. */
    public void found(Ledger.Contents ledger) {
        before = ImporterState.lastImport(ledger);
    }

    /** Records an import that did not fail, on its own connection. */
    public void succeeded(Target target, Supplier<RunEntry> result) {
        endProgress();
        if (dryRun) {
            return;
        }
        RunEntry entry = result.get();
        boolean idle = entry.result() == RunEntry.Result.IDLE;
        reportingFailure(idle ? context.report()::detail : context.report()::line, () -> {
            target.rollback();
            RunTable table = target.runTable();
            StoredRunLog log = StoredRunLog.readIndex(table);
            Instant due = nextDue.get().orElse(null);
            // A target that was never written stays untouched while there is nothing to import.
            boolean needless = idle && (log.exists() ? log.isCurrent(due) : !guard.certain());
            if (!needless && guard.allows(table)) {
                append(log, table, entry);
            }
        });
    }

    /**
     * Records a failure, which stays current until an import succeeds. It uses a new connection, since the import's own may
     * be what failed, so that one must be closed.
     *
     * @param problem with its details, for the {@code status} command
     * @param stillApplies false for a ledger that shows that an import has succeeded meanwhile
     */
    public void failed(RunEntry entry, Problem problem, Predicate<Ledger.Contents> stillApplies) {
        endProgress();
        if (dryRun || guard.forbids()) {
            return;
        }
        // If the target cannot be reached, `status` will find that too.
        reportingFailure(context.report()::detail, () -> {
            if (guard.certain() || mayWrite()) {
                storeFailure(entry, problem, stillApplies);
            }
        });
    }

    /** Does not open the target, which may write. */
    private boolean mayWrite() {
        return context.queryRunTable(guard::allows).orElse(false);
    }

    private void storeFailure(RunEntry entry, Problem problem, Predicate<Ledger.Contents> stillApplies) {
        try (Target target = context.openTarget()) {
            if (stillApplies.test(target.ledger().read())) {
                target.ledger().write(new Ledger.Failure(StoredRunLog.failureTime(entry), problem.encode()));
                target.commit();
            }
            RunTable table = target.runTable();
            append(StoredRunLog.readIndex(table), table, entry);
        }
    }

    private void append(StoredRunLog log, RunTable table, RunEntry entry) {
        log.append(
                table, entry, before, guard.proof().orElse(null), nextDue.get().orElse(null));
        shownAsActive = false;
    }

    private static void reportingFailure(Consumer<String> log, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            log.accept("This import could not be recorded for `status --runs`. "
                    + FerryException.explain(e).getMessage());
        }
    }

    /** An import whose end was not recorded must not look as if it had been killed. */
    @Override
    public void close() {
        endProgress();
        tracking.close();
        if (shownAsActive) {
            reportingFailure(
                    context.report()::detail,
                    () -> context.withRunTable(table -> StoredRunLog.removeActive(table, began)));
        }
    }
}
