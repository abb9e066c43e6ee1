package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.database.jdbc.LockConflicts;
import dev.recordferry.importer.load.RowLoader;
import dev.recordferry.importer.load.ViolationReport;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PendingRuns;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.importer.plan.TableClaims;
import dev.recordferry.importer.verify.Verification;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One import, from the ledger's lock to the commit, or to the record of its failure. */
public final class ImportRun implements AutoCloseable {
    public static final String AWAITS_RECOVERY =
            "The last import was interrupted before it had finished changing the tables; `import` completes that.";

    private final ImportContext mirror;
    private final ImportOptions options;
    private final SameDatabaseCheck guard;
    private final boolean partlyCommitted;
    private final FirstFailure failure = new FirstFailure();
    private final Scratch scratch = new Scratch();
    private final Instant began = Instant.now();
    private @Nullable Target target;
    private Ledger.Contents standing = new Ledger.Contents(Optional.empty(), Optional.empty());
    private @Nullable RowLoader work;
    private boolean committing;
    private @Nullable Outcome idle;
    private @Nullable Outcome outcome;

    /** @param partlyCommitted whether an earlier attempt, which a deadlock ended, has committed rows */
    ImportRun(ImportContext mirror, ImportOptions options, boolean partlyCommitted) {
        this.partlyCommitted = partlyCommitted;
        this.mirror = mirror;
        this.options = options;
        this.guard = new SameDatabaseCheck(mirror);
    }

    /** The bucket is read after the lock is held, so that what a rival has just applied is not taken for pending. */
    void lock() {
        guard.check();
        target = options.dryRun()
                ? mirror.database().targetForChecking(mirror.name(), mirror.report())
                : mirror.database().target(mirror.name(), mirror.report());
        plan(target);
    }

    private void plan(Target locked) {
        Ledger.Contents stored = locked.ledger().read();
        standing = new Ledger.Contents(ImporterState.progress(stored), stored.failure());
        Optional<Ledger.Entry> entry = standing.entry();
        Optional<Manifest> found = mirror.runs().newest();
        if (found.isEmpty()) {
            String none = "There is no run at " + mirror.runs().storage().locate("");
            if (entry.isPresent()) {
                throw new FerryException(none + ", though the target has had run "
                        + entry.get().run() + ". Check the storage and the pathPrefix.");
            }
            idle = Outcome.idle(none + " yet. Nothing to import.");
            return;
        }
        Manifest newest = found.get();
        guard.check(newest);
        if (options.dryRun() && locked.awaitsRecovery()) {
            idle = Outcome.done("Dry run: the rows cannot be tried. " + AWAITS_RECOVERY + " Nothing was changed.");
            return;
        }
        if (!options.dryRun() && entry.isPresent()) {
            locked.recover();
        }
        if (!options.resync() && entry.isPresent() && ImportPlan.upToDate(entry.get(), newest, mirror.settings())) {
            if (!TableClaims.current(mirror, entry.get(), newest)) {
                SchemaTranslation translation = new SchemaTranslation(newest.catalog(), locked.definitions());
                claim(new TableClaims(mirror, locked, stored.entry(), newest, translation), newest);
            }
            idle = Outcome.idle("Up to date at run " + newest.run() + ".");
            return;
        }
        Instant date = mirror.settings().pipeline().earliestDate();
        long copyDownRun = 0;
        if (date != null && entry.filter(had -> had.run() > 0).isEmpty() && !options.resync()) {
            if (newest.maskedSince() != null) {
                throw new SettingsException(mirror.settings().pipeline().key()
                        + ".earliestDate is for a target that was copied from the source, which is not masked,"
                        + " but these runs are. Remove it, and import into an empty database or with --resync.");
            }
            copyDownRun = PendingRuns.firstSince(mirror.runs(), newest, date)
                    .map(Manifest::run)
                    .orElse(0L);
            if (copyDownRun == 0) {
                idle = Outcome.idle("Every run is older than earliestDate. Nothing to import yet.");
                return;
            }
        }
        ImportPlan plan = ImportPlan.make(mirror, locked, entry, newest, options.resync(), copyDownRun, scratch);
        TableClaims claims = new TableClaims(mirror, locked, stored.entry(), newest, plan.translation());
        if (!options.dryRun()) {
            claims.release(newest.stream());
        }
        claims.requireFree();
        if (accept(locked, stored, plan, claims)) {
            claim(claims, newest);
            work = new RowLoader(mirror, options, locked, entry, plan, scratch, failure);
        } else {
            plan(locked);
        }
    }

    /** Decides that the target is the right database. Returns false if it has changed since the plan was made. */
    private boolean accept(Target locked, Ledger.Contents stored, ImportPlan plan, TableClaims claims) {
        try {
            if (!options.adopt()) {
                plan.requireAdoption(
                        locked.writer(), mirror.settings().pipeline().database());
            }
            if (!options.dryRun()) {
                locked.takeOn();
            }
        } catch (FerryException refused) {
            if (!overtaken(locked, stored)) {
                // The rows that ask for --adopt may be those that another importer has just written.
                claims.requireFree();
                throw refused;
            }
        }
        if (overtaken(locked, stored)) {
            return false;
        }
        if (options.dryRun() || standing.entry().isPresent()) {
            return true;
        }
        // A first import may have crashed, or someone may have deleted the ledger's row after a later one did.
        boolean changesTables = locked.awaitsRecovery();
        locked.recover();
        return !changesTables;
    }

    private void claim(TableClaims claims, Manifest newest) {
        if (options.dryRun()) {
            claims.requireFree();
        } else {
            claims.take(newest.stream());
        }
    }

    /** Whether a rival took the target on while this plan was made, which nothing prevents before {@link Target#takeOn}. */
    private static boolean overtaken(Target locked, Ledger.Contents before) {
        return !locked.atomic()
                && before.entry().isEmpty()
                && locked.ledger().read().entry().isPresent();
    }

    FirstFailure failure() {
        return failure;
    }

    /** Nothing if nothing is pending. Ends the caller if the import has failed. */
    Optional<RowLoader> work() {
        failure.check();
        return Optional.ofNullable(work).filter(RowLoader::goesOn);
    }

    void commit() {
        failure.check();
        Target locked = requireNonNull(target);
        if (work == null) {
            if (standing.failure().isPresent() && standing.entry().isPresent() && !options.dryRun()) {
                locked.ledger().write(locked.ledger().read().entry().orElseThrow());
                locked.commit();
            }
            outcome = requireNonNull(idle).andIfBad(lag(standing.entry()));
            return;
        }
        if (options.dryRun()) {
            locked.rollback();
            outcome = work.report(began);
            return;
        }
        Ledger.Entry entry = work.entry();
        locked.ledger().write(entry);
        CrashPoint.BEFORE_COMMIT.pass();
        committing = true;
        locked.commit();
        CrashPoint.AFTER_COMMIT.pass();
        outcome = work.report(began);
        outcome = outcome.andIfBad(lag(Optional.of(entry)));
        if (work.copyDown()) {
            mirror.report().line("Verifying the copy-down:");
            outcome = outcome.and(new Verification(mirror).compare(locked));
        }
    }

    private Outcome lag(Optional<Ledger.Entry> entry) {
        return mirror.settings().maxLag() == null
                ? Outcome.idle("")
                : Lag.of(mirror, entry).judge();
    }

    boolean dryRun() {
        return options.dryRun();
    }

    /** Whether the target ended it to resolve a deadlock, so that another attempt may succeed. */
    boolean deadlocked() {
        return outcome == null
                && failure.get().filter(LockConflicts::causedByDeadlock).isPresent();
    }

    boolean committedSomeRows() {
        return partlyCommitted || (work != null && work.committedSomeRows());
    }

    /** How it ended, once the route has returned. */
    Outcome outcome() {
        Optional<FerryException> failed = failure.get().map(FerryException::explain);
        if (outcome != null) {
            return failed.isEmpty()
                    ? outcome
                    : outcome.and(
                            Outcome.bad("A later step failed. " + failed.get().getMessage()));
        }
        FerryException cause = failed.orElseGet(() -> new FerryException(
                "The import route ended without its step commitWithLedger. Check your edits in routes/."));
        String message = cause instanceof ViolationsException rows
                ? new ViolationReport(mirror.settings(), work != null && work.carriesDocuments())
                        .describe(rows.blockers())
                : String.valueOf(cause.getMessage());
        // A target that has not been taken on may be the wrong database, so not even the failure is written there.
        if (!options.dryRun() && target != null && (standing.entry().isPresent() || work != null)) {
            record(message);
        }
        if (cause instanceof SettingsException) {
            throw cause;
        }
        throw new FerryException(message + "\n" + aftermath(), cause);
    }

    private String aftermath() {
        if (committing) {
            return "The commit may or may not have gone through; `status` tells, and importing again is safe.";
        }
        if (target != null && target.wroteRows()) {
            return "Some documents may have been written; the next import replays the run.";
        }
        return committedSomeRows()
                ? "Some short transactions were committed; the next import replays the run."
                : "No row was changed.";
    }

    /** On a new connection, since the import's own may be what failed. */
    private void record(String message) {
        requireNonNull(target).close();
        try (Target again = mirror.database().target(mirror.name(), mirror.report())) {
            if (again.ledger()
                    .read()
                    .entry()
                    .map(Ledger.Entry::run)
                    .orElse(0L)
                    .equals(standing.entry().map(Ledger.Entry::run).orElse(0L))) {
                again.ledger().write(new Ledger.Failure(Instant.now().truncatedTo(ChronoUnit.MILLIS), message));
                again.commit();
            }
        } catch (FerryException unreachable) {
            // The failure itself is about to be reported, and `status` will find the target as unreachable as it is
            // now.
        }
    }

    @Override
    public void close() {
        if (work != null) {
            work.endProgress();
        }
        if (target != null) {
            target.close();
        }
        scratch.close();
    }

    @Override
    public String toString() {
        return "an import of " + mirror.name();
    }
}
