package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An importer's status, read from the target and the bucket.
 *
 * @param run the last run that it applied; 0 if none
 * @param held whether it stays at that run until {@code import --to latest}
 * @param dataAsOf the latest time at which the source is known to have matched the target
 * @param nextRunExpires the earliest time at which retention may remove the next run that it needs
 * @param lastError why the last import failed, if it did
 * @param error the first of the problems, or else that it lags
 * @param problems what is wrong now: it has nothing to import or needs a resync, its first import is blocked, or its status cannot be read
 * @param lagging that its data is older than {@code maxLag}
 */
public record ImporterStatus(
        String name,
        @Nullable String stream,
        long run,
        boolean held,
        @Nullable Instant importedAt,
        long newestRun,
        long pendingRuns,
        @Nullable Instant dataAsOf,
        @Nullable Long lagSeconds,
        @Nullable Instant nextRunExpires,
        @Nullable Instant lastErrorAt,
        @Nullable Problem lastError,
        @Nullable Problem error,
        List<Problem> problems,
        @Nullable Problem lagging) {

    public static ImporterStatus of(ImportContext context) {
        Ledger.Contents ledger = new Ledger.Contents(Optional.empty(), Optional.empty());
        Optional<Manifest> newest = Optional.empty();
        Optional<Manifest> next = Optional.empty();
        Lag lag = new Lag(null, false, null);
        long pending = 0;
        List<Problem> problems = new ArrayList<>();
        try {
            ledger = context.database().readLedger(context.name());
            ledger.entry().flatMap(ImporterStatus::unfinishedMove).ifPresent(problems::add);
            lag = Lag.of(context, ledger.entry());
            newest = context.runs().newest();
            SameDatabaseCheck sameDatabase = new SameDatabaseCheck(context);
            sameDatabase.check();
            newest.ifPresent(sameDatabase::check);
            if (ledger.entry().map(Ledger.Entry::run).orElse(0L)
                    > newest.map(Manifest::run).orElse(0L)) {
                problems.add(Problem.of("The bucket lacks runs that the target has had")
                        .remedy("Check the storage and the pathPrefix, or run `import --resync`."));
            } else if (newest.isEmpty()) {
                problems.add(
                        Problem.of("There is no run at "
                                        + context.runs().storage().locate(""))
                                .remedy(
                                        "Check that the exporter has run, and that both have the same storage and pathPrefix."));
            } else {
                Manifest last = newest.get();
                Optional<Ledger.Entry> entry = ImporterState.lastImport(ledger);
                Manifest.FullRun full = last.newestFull();
                long start = full == null ? last.firstRun() : full.run();
                long needed = entry.map(applied -> applied.run() + 1).orElse(start);
                pending = Math.max(0, last.run() - needed + 1);
                next = pending == 0 ? Optional.empty() : context.runs().manifest(needed);
                boolean newStream = entry.isPresent() && !entry.get().stream().equals(last.stream());
                if (isHeld(ledger)) {
                    next = next.filter(run -> !newStream);
                } else if (newStream) {
                    problems.add(
                            Problem.of("The exporter has begun a new stream").remedy("Run `import --resync`."));
                } else if (pending > 0 && next.isEmpty()) {
                    problems.add(Problem.of("Run " + needed + ", which it needs next, has expired")
                            .remedy("Run `import --resync`."));
                } else if (entry.isPresent() && rewritten(entry.get(), last, next)) {
                    // The exporter's heartbeat confirms the bucket's run, not the target's.
                    lag = new Lag(ImporterState.of(entry.get()).time(), false, lag.limit());
                    problems.add(Problem.of("The bucket no longer holds the run "
                                    + entry.get().run()
                                    + " that the target has had; it may have been restored from a backup")
                            .remedy("Run `import --resync`."));
                } else if (ledger.entry().isEmpty() && ledger.failure().isEmpty()) {
                    requireRecordable(context);
                }
            }
        } catch (FerryException unreachable) {
            problems.add(unreachable.problem());
        }
        Optional<Ledger.Entry> entry = ImporterState.lastImport(ledger);
        Optional<Ledger.Failure> failure = ledger.failure();
        return new ImporterStatus(
                context.name(),
                entry.map(Ledger.Entry::stream).orElse(null),
                entry.map(Ledger.Entry::run).orElse(0L),
                isHeld(ledger),
                entry.map(Ledger.Entry::importedAt).orElse(null),
                newest.map(Manifest::run).orElse(0L),
                pending,
                lag.asOf(),
                lag.age().map(Duration::toSeconds).orElse(null),
                next.map(Manifest::expires).orElse(null),
                failure.map(Ledger.Failure::at).orElse(null),
                failure.map(Ledger.Failure::message).map(Problem::decode).orElse(null),
                problems.stream().findFirst().or(lag::problem).orElse(null),
                List.copyOf(problems),
                lag.problem().orElse(null));
    }

    /** An import to or from a held run that has committed only part of its work. */
    private static Optional<Problem> unfinishedMove(Ledger.Entry entry) {
        if (ImporterState.partlyBack(entry)) {
            return Optional.of(
                    Problem.of("Going back to an earlier run was interrupted").remedy("`import` completes it."));
        }
        return ImporterState.holdOf(entry)
                .flatMap(held -> ImporterState.partlyBeyond(entry, entry.run()))
                .map(run -> Problem.of("An import past the held run did not finish, and may have left rows")
                        .remedy("Repeat it, or undo it with `import --resync`."));
    }

    /** Whether the bucket's run of the applied number is another one than the target has had. */
    private static boolean rewritten(Ledger.Entry applied, Manifest newest, Optional<Manifest> next) {
        String attempt = ImporterState.of(applied).attempt();
        String inBucket = next.isPresent() ? next.get().previous() : newest.attempt();
        return attempt != null && !attempt.equals(inBucket);
    }

    /** Throws if a first import may have failed without leaving a record, as it does in a target that it may not write. */
    private static void requireRecordable(ImportContext context) {
        context.withRunTable(table -> {
            table.requireCreatable();
            if (table.userData() == Ledger.RunTable.UserData.ROWS) {
                throw new FerryException(
                        "Nothing has been imported yet, and the target already holds rows",
                        "`check` shows what the first import needs, such as --adopt.");
            }
        });
    }

    private static boolean isHeld(Ledger.Contents ledger) {
        return ledger.entry().flatMap(ImporterState::holdOf).isPresent();
    }

    /** Its position and lag, without its problems. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        String waiting = pendingRuns > 0
                ? Wording.count(pendingRuns, "run") + " pending"
                : error == null ? "nothing pending" : "needs attention";
        String position = importedAt == null ? "" : "at run " + run + " since " + Wording.time(importedAt) + ", ";
        lines.add("Importer " + name + ": " + position + waiting + ".");
        if (held) {
            String resync = pendingRuns > 0 && nextRunExpires == null ? " --resync" : "";
            lines.add("  It is held there until `import" + resync + " --to latest`.");
        }
        if (dataAsOf != null && lagSeconds != null) {
            lines.add("  Its data is the source's of " + Wording.time(dataAsOf) + ", "
                    + Wording.duration(Duration.ofSeconds(lagSeconds)) + " ago.");
        }
        if (nextRunExpires != null) {
            lines.add("  The next run that it needs may expire from " + Wording.time(nextRunExpires) + ".");
        }
        return lines;
    }
}
