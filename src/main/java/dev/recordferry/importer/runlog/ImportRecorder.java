package dev.recordferry.importer.runlog;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Ledger.RunTable;
import dev.recordferry.database.Target;
import dev.recordferry.importer.plan.ImportContext;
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
    private final ImportContext context;
    private final boolean dryRun;
    private final Supplier<Optional<Instant>> nextDue;
    private final WriteGuard guard;
    private final Instant began = Instant.now();
    private final RunTracker.Tracking tracking;
    private volatile boolean shownAsActive;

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
            onNewConnection(table -> {
                if (guard.allows(table)) {
                    StoredRunLog.writeActive(table, run);
                    shownAsActive = true;
                }
            });
        }
    }

    /** Records an import that did not fail, on its own connection. */
    public void succeeded(Target target, Supplier<RunEntry> ended) {
        tracking.close();
        if (dryRun) {
            return;
        }
        RunEntry entry = ended.get();
        boolean idle = entry.result() == RunEntry.Result.IDLE;
        reportingFailure(idle ? context.report()::detail : context.report()::line, () -> {
            target.rollback();
            RunTable table = target.runTable();
            StoredRunLog log = StoredRunLog.readIndex(table);
            Instant due = nextDue.get().orElse(null);
            // A target that was never written stays untouched while there is nothing to import.
            boolean needless = idle && (log.exists() ? log.isCurrent(due) : !guard.certain());
            if (!needless && guard.allows(table)) {
                log.append(table, entry, guard.proof().orElse(null), due);
                shownAsActive = false;
            }
        });
    }

    /**
     * Records a failure, which then stands until an import succeeds. It uses a new connection, since the import's own may
     * be what failed, so that one must be closed.
     *
     * @param problem with its details, for the {@code status} command
     * @param stillApplies false for a ledger that shows that an import has succeeded meanwhile
     */
    public void failed(RunEntry entry, Problem problem, Predicate<Ledger.Contents> stillApplies) {
        tracking.close();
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
        return context.database()
                .openRunTable(context.name())
                .filter(opened -> {
                    try (RunTable table = opened) {
                        return guard.allows(table);
                    }
                })
                .isPresent();
    }

    private void storeFailure(RunEntry entry, Problem problem, Predicate<Ledger.Contents> stillApplies) {
        try (Target target = context.openTarget()) {
            if (stillApplies.test(target.ledger().read())) {
                target.ledger().write(new Ledger.Failure(StoredRunLog.failureTime(entry), problem.encode()));
                target.commit();
            }
            RunTable table = target.runTable();
            StoredRunLog.readIndex(table)
                    .append(
                            table,
                            entry,
                            guard.proof().orElse(null),
                            nextDue.get().orElse(null));
            shownAsActive = false;
        }
    }

    private void onNewConnection(Consumer<RunTable> work) {
        context.database().openRunTable(context.name()).ifPresent(opened -> {
            try (RunTable table = opened) {
                work.accept(table);
            }
        });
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
        tracking.close();
        if (shownAsActive) {
            reportingFailure(
                    context.report()::detail, () -> onNewConnection(table -> StoredRunLog.removeActive(table, began)));
        }
    }
}
