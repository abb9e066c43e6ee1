package dev.recordferry.importer.plan;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.codec.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what an import has to do, and claims its tables. The bucket is read only after the ledger's lock is held, so
 * that a run that a concurrent importer has just applied does not count as pending.
 *
 * @param stored the ledger as it was read under that lock
 */
public record ImportPlanner(ImportContext context, ImportOptions options, Target target, Ledger.Contents stored) {
    public static final String AWAITS_RECOVERY =
            "The last import was interrupted before it had finished changing the tables; `import` completes that.";

    /** Either a plan, or the reason why there is nothing to import. */
    public sealed interface Decision permits ImportPlan, Idle {}

    /** There is nothing to import. */
    public record Idle(Outcome outcome) implements Decision {}

    /** Empty if the target changed meanwhile, so that the ledger must be read again. */
    public Optional<Decision> decide(SameDatabaseCheck sameDatabase) {
        Optional<Ledger.Entry> entry = ImporterState.progress(stored);
        Manifest newest = context.runs().newest().orElse(null);
        if (newest == null) {
            String none = "There is no run at " + context.runs().storage().locate("");
            if (entry.isPresent()) {
                throw new FerryException(
                        none + ", though the target has had run " + entry.get().run(),
                        "Check the storage and the pathPrefix.");
            }
            return idle(Outcome.idle(none + " yet. Nothing to import."));
        }
        sameDatabase.check(newest);
        if (options.dryRun() && target.needsRecovery()) {
            return idle(
                    Outcome.done("Dry run: the rows cannot be tried. " + AWAITS_RECOVERY + " Nothing was changed."));
        }
        if (!options.dryRun() && entry.isPresent()) {
            target.recover();
        }
        Destination destination = new Destination(context, options, entry, newest);
        return destination
                .choose()
                .map(run -> decide(entry, run, destination))
                .orElseGet(() -> idle(Outcome.idle(
                        destination.describeHold(entry.orElseThrow().run()))));
    }

    /** @param newest the newest run that is to be applied */
    private Optional<Decision> decide(Optional<Ledger.Entry> entry, Manifest newest, Destination destination) {
        if (!options.resync() && entry.isPresent()) {
            Set<TableName> lost = new LostRows(context, target.schema()).find(entry.get(), newest);
            if (!lost.isEmpty()) {
                context.report()
                        .line("Reloading " + Wording.list(lost)
                                + ": an unlogged table loses its rows when the server crashes.");
                return new ImportPlanner(context, options.reloading(lost), target, stored).plan(entry, newest, 0);
            }
        }
        if (!options.resync() && entry.isPresent() && ImportPlan.upToDate(entry.get(), newest, context.settings())) {
            if (!TableClaims.current(context, entry.get(), newest)) {
                SchemaTranslation translation =
                        new SchemaTranslation(newest.catalog(), target.schema(), context.settings());
                claim(new TableClaims(
                        context,
                        target,
                        stored.entry(),
                        newest,
                        translation,
                        TableClaims.selected(context, entry.get(), newest)));
            }
            return idle(stay(entry.get(), destination));
        }
        Instant date = context.settings().pipeline().earliestDate();
        if (date == null || entry.filter(last -> last.run() > 0).isPresent() || options.resync()) {
            return plan(entry, newest, 0);
        }
        if (newest.maskedSince() != null) {
            throw new SettingsException(
                    context.settings().pipeline().key()
                            + ".earliestDate is for a target that was copied from the source, which is not masked, but these runs are",
                    "Remove it, and import into an empty database or with --resync.");
        }
        return PendingRuns.firstSince(context.runs(), newest, date)
                .map(copyDown -> plan(entry, newest, copyDown.run()))
                .orElseGet(() -> idle(Outcome.idle("Every run is older than earliestDate. Nothing to import yet.")));
    }

    /** The target has the right run already, so at most its hold changes. */
    private Outcome stay(Ledger.Entry entry, Destination destination) {
        ImporterState state = ImporterState.of(entry);
        boolean holds = options.holds(state);
        String upToDate = "Up to date at run " + entry.run() + ".";
        if (holds == (state.heldAt() != null)) {
            return Outcome.idle(holds ? destination.describeHold(entry.run()) : upToDate);
        }
        if (options.dryRun()) {
            return Outcome.done("Dry run: the target is at run " + entry.run() + ", and would "
                    + (holds ? "be held there" : "no longer be held") + ". Nothing was changed.");
        }
        // Its claims may just have changed.
        ImporterState current = ImporterState.of(target.ledger().read().entry().orElseThrow());
        String details = Json.write(current.holding(holds ? entry.run() : null));
        target.ledger().write(new Ledger.Entry(entry.stream(), entry.run(), entry.importedAt(), details));
        target.commit();
        return Outcome.done(
                holds ? destination.describeHold(entry.run()) : upToDate + " The target is no longer held.");
    }

    private static Optional<Decision> idle(Outcome outcome) {
        return Optional.of(new Idle(outcome));
    }

    private Optional<Decision> plan(Optional<Ledger.Entry> entry, Manifest newest, long copyDownRun) {
        ImportPlan plan = ImportPlan.make(context, target.schema(), entry, newest, options, copyDownRun);
        LargeObjectChoice.require(plan, context.settings());
        TableClaims claims = new TableClaims(
                context,
                target,
                stored.entry(),
                newest,
                plan.translation(),
                plan.claims().sources());
        if (!options.dryRun()) {
            claims.release();
        }
        claims.requireFree();
        if (!acceptTarget(plan, claims)) {
            return Optional.empty();
        }
        claim(claims);
        return Optional.of(plan);
    }

    /** Throws if the target may be the wrong database. Returns false if it has changed since the plan was made. */
    private boolean acceptTarget(ImportPlan plan, TableClaims claims) {
        try {
            if (!options.adopt()) {
                plan.requireAdoption(
                        target.writer(), context.settings().pipeline().database());
            }
            if (!options.dryRun()) {
                target.lockForWriting();
            }
        } catch (FerryException refused) {
            if (!importedConcurrently()) {
                // The rows that require --adopt may be those that another importer has just written.
                claims.requireFree();
                throw refused;
            }
        }
        if (importedConcurrently()) {
            return false;
        }
        if (options.dryRun() || plan.entry().isPresent()) {
            return true;
        }
        // A first import may have crashed, or someone may have deleted the ledger's row after a later one did.
        boolean changesTables = target.needsRecovery();
        target.recover();
        return !changesTables;
    }

    /** Whether another process made the first import during planning, which nothing prevents before {@link Target#lockForWriting}. */
    private boolean importedConcurrently() {
        return !target.atomic()
                && stored.entry().isEmpty()
                && target.ledger().read().entry().isPresent();
    }

    private void claim(TableClaims claims) {
        if (options.dryRun()) {
            claims.requireFree();
        } else {
            claims.acquire();
        }
    }
}
