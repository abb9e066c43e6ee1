package dev.recordferry.importer;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.LockConflicts;
import dev.recordferry.importer.load.AfterImport;
import dev.recordferry.importer.load.AppliedImport;
import dev.recordferry.importer.load.ImportAttempt;
import dev.recordferry.importer.load.PreparedImport;
import dev.recordferry.importer.load.RowLoader;
import dev.recordferry.importer.load.ViolationReport;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImportPlanner;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.importer.plan.UnreachableRunException;
import dev.recordferry.importer.runlog.ImportEntry;
import dev.recordferry.importer.runlog.ImportRecorder;
import dev.recordferry.importer.verify.Verification;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.RouteCheck;
import dev.recordferry.storage.scratch.Scratch;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt at an import, from the ledger's lock to the commit, or to the record of its failure. */
public final class ImportRun implements AutoCloseable {
    private final ImportContext context;
    private final ImportRecorder recorder;
    private volatile ImportOptions options;
    private final boolean partlyCommitted;
    private final boolean shortcuts;
    private final FirstFailure failure = new FirstFailure();
    private final Scratch scratch = new Scratch();
    private final Instant began = Instant.now();

    private final RouteCheck.Step<Target> locked = RouteCheck.IMPORT.step("lockLedger");
    private final RouteCheck.Step<ImportPlanner.Decision> planned = RouteCheck.IMPORT.step("lockLedger");
    private final RouteCheck.Step<Optional<PreparedImport>> prepared = RouteCheck.IMPORT.step("prepareTables");
    private final RouteCheck.Step<AppliedImport> applied = RouteCheck.IMPORT.step("write");
    private final RouteCheck.Step<Outcome> committed = RouteCheck.IMPORT.step("commitWithLedger");

    /** The ledger as last read under the lock. It is kept apart from the plan, since a failure to plan is recorded too. */
    private Ledger.Contents ledger = new Ledger.Contents(Optional.empty(), Optional.empty());

    private AfterImport afterImport = new AfterImport(List.of());
    private boolean opening;
    private boolean commitSent;

    /** What the checks after the commit have added to its outcome so far. */
    private volatile @Nullable Outcome checked;

    /**
     * @param partlyCommitted whether an earlier attempt, which a deadlock ended, has committed rows
     * @param shortcuts whether it may try a bulk load into existing tables, and leave out rows that already match
     */
    ImportRun(
            ImportContext context,
            ImportRecorder recorder,
            ImportOptions options,
            boolean partlyCommitted,
            boolean shortcuts) {
        this.shortcuts = shortcuts;
        this.context = context;
        this.recorder = recorder;
        this.options = options;
        this.partlyCommitted = partlyCommitted;
    }

    FirstFailure failure() {
        return failure;
    }

    /** May be called from any thread. The cause is recorded first, so that the errors of cancelled work do not hide it. */
    void fail(Throwable cause) {
        failure.record(cause);
        locked.ifCompleted().ifPresent(Target::cancel);
    }

    boolean dryRun() {
        return options.dryRun();
    }

    void lockAndPlan() {
        SameDatabaseCheck sameDatabase = recorder.guard().sameDatabase();
        sameDatabase.check();
        context.report().phase(ImportRecorder.LOCKING);
        opening = true;
        Target target = locked.run(dryRun() ? context::openTargetForChecking : context::openTarget);
        context.report().phase("Planning");
        if (planned.run(() -> plan(target, sameDatabase)) instanceof ImportPlan) {
            recorder.guard().accept();
        }
    }

    private ImportPlanner.Decision plan(Target target, SameDatabaseCheck sameDatabase) {
        Ledger.Contents stored = target.ledger().read();
        ledger = new Ledger.Contents(ImporterState.progress(stored), stored.failure());
        recorder.found(stored);
        if (stored.entry().isPresent() || options.adopt()) {
            recorder.guard().accept();
        }
        afterImport = AfterImport.read(context.settings());
        options = options.resuming(ledger.entry());
        return new ImportPlanner(context, options, target, stored)
                .decide(sameDatabase)
                .orElseGet(() -> plan(target, sameDatabase));
    }

    void prepareTables() {
        failure.check();
        if (planned.result() instanceof ImportPlan plan) {
            context.report().phase("Preparing the tables");
            JitPolicy.expect(plan.records());
            prepared.run(() -> PreparedImport.prepare(
                    new ImportAttempt(context, options, locked.result(), plan, scratch, failure)));
            if (shortcuts) {
                prepared.result().ifPresent(PreparedImport::allowBulkLoad);
                prepared.result().map(RowLoader::new).ifPresent(RowLoader::compareWithTarget);
            }
        }
    }

    /** Empty if there are no rows to load. Throws if the import has failed. */
    Optional<PreparedImport> prepared() {
        failure.check();
        return planned.result() instanceof ImportPlan ? prepared.result() : Optional.empty();
    }

    void write() {
        context.report().phase("Applying the rows");
        prepared().ifPresent(load -> applied.run(() -> new RowLoader(load).apply(afterImport)));
    }

    void commit() {
        failure.check();
        Target target = locked.result();
        if (planned.result() instanceof ImportPlanner.Idle idle) {
            boolean holdChanged = options.to() != null;
            Optional<Problem> lag =
                    lag(holdChanged ? ImporterState.progress(target.ledger().read()) : ledger.entry());
            clearFailure(target);
            checked = with(committed.run(idle::outcome), lag);
        } else if (planned.result() instanceof ImportPlan plan) {
            if (dryRun()) {
                committed.run(() -> rollBack(target, plan));
            } else {
                Ledger.Entry entry = applied.result().ledgerEntry();
                Outcome outcome = committed.run(() -> commit(target, entry));
                // A failure in these checks is that of a later step: the import has been committed.
                outcome = with(outcome, lag(Optional.of(entry)));
                checked = outcome;
                if (plan.pending().copyDown()) {
                    context.report().line("Verifying the restored copy:");
                    checked = outcome.and(new Verification(context).compare(target));
                }
            }
        }
    }

    private Outcome commit(Target target, Ledger.Entry entry) {
        context.report().phase("Committing");
        target.ledger().write(entry);
        CrashPoint.BEFORE_COMMIT.reached();
        commitSent = true;
        target.commit();
        CrashPoint.AFTER_COMMIT.reached();
        context.report().phase("Running the steps after the commit");
        return applied.result().report(began);
    }

    private Outcome rollBack(Target target, ImportPlan plan) {
        target.rollback();
        return prepared.result().isPresent()
                ? applied.result().report(began)
                : Outcome.done("Dry run: the rows cannot be tried before those definitions are changed. Pending: "
                        + Wording.count(plan.records(), "record") + ". Nothing was changed.");
    }

    private void clearFailure(Target target) {
        if (ledger.failure().isPresent() && !dryRun()) {
            target.ledger().clearFailure();
            target.commit();
        }
    }

    private Optional<Problem> lag(Optional<Ledger.Entry> entry) {
        return context.settings().maxLag() == null
                ? Optional.empty()
                : Lag.of(context, entry).problem();
    }

    private static Outcome with(Outcome outcome, Optional<Problem> lag) {
        return lag.map(Outcome::bad).map(outcome::and).orElse(outcome);
    }

    /** Whether the target ended it to resolve a deadlock, so that another attempt may succeed. */
    boolean deadlocked() {
        return committed.ifCompleted().isEmpty()
                && failure.get().filter(LockConflicts::causedByDeadlock).isPresent();
    }

    /** Why its bulk load failed, if it did. */
    Optional<String> bulkLoadFailure() {
        return failure.get()
                .flatMap(cause -> locked.ifCompleted()
                        .filter(target -> loading().isPresent())
                        .flatMap(target -> target.writer().bulkLoadFailure(cause)));
    }

    /** Whether it may have failed only because it left out the rows that already match. */
    boolean needsAllRows() {
        return committed.ifCompleted().isEmpty()
                && failure.get()
                        .flatMap(cause -> loading().filter(load -> new RowLoader(load).needsAllRows(cause)))
                        .isPresent();
    }

    boolean committedSomeRows() {
        return partlyCommitted
                || loading().filter(PreparedImport::committedSomeRows).isPresent();
    }

    private Optional<PreparedImport> loading() {
        return prepared.ifCompleted().flatMap(load -> load);
    }

    /** To be called once the route has returned. Records the import, and throws if it failed before its commit. */
    Outcome outcome() {
        Optional<FerryException> failed = failure.get().map(FerryException::explain);
        Optional<Outcome> outcome = Optional.ofNullable(checked).or(committed::ifCompleted);
        if (outcome.isPresent()) {
            return failed.map(later -> laterStepFailed(outcome.get(), later.problem()))
                    .orElseGet(() -> succeeded(outcome.get()));
        }
        FerryException cause = failed.orElseGet(() -> new FerryException(
                "The import route ended without its step commitWithLedger", "Check your edits in routes/."));
        Optional<ImportPlan> plan =
                planned.ifCompleted().filter(ImportPlan.class::isInstance).map(ImportPlan.class::cast);
        boolean documents = plan.filter(ImportPlan::hasDocuments).isPresent();
        Problem problem = cause instanceof ViolationsException rows
                ? new ViolationReport(
                                context.settings(),
                                documents,
                                plan.map(ImportPlan::tables).orElse(List.of()))
                        .describe(rows.violations())
                : options.adaptRemedy(cause.problem());
        boolean unreachable = opening && locked.ifCompleted().isEmpty();
        if (!unreachable && !(cause instanceof UnreachableRunException)) {
            recordFailure(RunEntry.failed(recorder.began(), List.of(problem)), problem);
        }
        throw cause instanceof SettingsException
                ? cause
                : new FerryException(problem.remedy("\n" + effectOnTarget()), cause);
    }

    private String effectOnTarget() {
        if (commitSent) {
            return "The commit may or may not have gone through; `status` tells, and importing again is safe.";
        }
        if (locked.ifCompleted().filter(Target::wroteRows).isPresent()) {
            return "Some documents may have been written; the next import replays the run.";
        }
        return committedSomeRows()
                ? "Some short transactions were committed; the next import replays the run."
                : "No row was changed.";
    }

    private Outcome succeeded(Outcome outcome) {
        // The lag of a target that has nothing to import is no event, and `status` measures it afresh.
        Outcome own = committed.result();
        recorder.succeeded(locked.result(), () -> entry(own.quiet() ? own : outcome));
        return outcome;
    }

    private Outcome laterStepFailed(Outcome outcome, Problem problem) {
        Outcome failed = outcome.andLaterStepFailed(problem);
        Problem stored = new Problem(
                ("A step after the commit failed. " + problem.what()).strip(),
                problem.where(),
                problem.details(),
                problem.remedy());
        if (!dryRun()) {
            recordFailure(entry(failed), stored);
        }
        return failed;
    }

    private RunEntry entry(Outcome outcome) {
        Outcome own = committed.result();
        return applied.ifCompleted()
                .filter(rows -> !own.quiet())
                .map(rows -> ImportEntry.of(recorder.began(), outcome, rows.summary(), rows.prepared()))
                .orElseGet(() -> RunEntry.of(recorder.began(), outcome, 0, 0, own.summary(), List.of()));
    }

    private void recordFailure(RunEntry entry, Problem problem) {
        locked.ifCompleted().ifPresent(Target::close);
        recorder.failed(entry, problem, now -> !opening || isAsLeft(now));
    }

    /** False if another import has applied a run since. A commit that has failed may have gone through. */
    private boolean isAsLeft(Ledger.Contents now) {
        return lastRun(now) == lastRun(ledger)
                || (commitSent
                        && lastRun(now)
                                == applied.result()
                                        .prepared()
                                        .attempt()
                                        .plan()
                                        .newest()
                                        .run());
    }

    private static long lastRun(Ledger.Contents contents) {
        return contents.entry().map(Ledger.Entry::run).orElse(0L);
    }

    @Override
    public void close() {
        loading().ifPresent(load -> load.progress().close());
        locked.ifCompleted().ifPresent(Target::close);
        scratch.close();
    }

    @Override
    public String toString() {
        return "an import of " + context.name();
    }
}
