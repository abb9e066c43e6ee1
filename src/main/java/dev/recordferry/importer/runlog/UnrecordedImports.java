package dev.recordferry.importer.runlog;

import static java.util.Comparator.comparing;

import dev.recordferry.database.Ledger;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reconstructs the entries of imports that recorded none, from their last progress and from the ledger. */
final class UnrecordedImports {
    private UnrecordedImports() {}

    /** Oldest first. The ledger's run lacks an entry if its import was killed after the commit, or made by version 0.1. */
    static List<RunEntry> find(List<RunEntry> recorded, Optional<Ledger.Entry> applied, List<ActiveRun> killed) {
        long lastRecorded = recorded.stream()
                .mapToLong(RunEntry::lastRun)
                .filter(run -> run > 0)
                .reduce(0, (earlier, later) -> later);
        List<ActiveRun> uncommitted = new ArrayList<>(killed);
        List<RunEntry> found = new ArrayList<>();
        applied.filter(commit -> commit.run() != lastRecorded).ifPresent(commit -> {
            Optional<ActiveRun> importer = killed.stream()
                    .filter(run -> !run.began().isAfter(commit.importedAt()))
                    .max(comparing(ActiveRun::refreshed));
            importer.ifPresent(uncommitted::remove);
            found.add(committed(commit, importer));
        });
        uncommitted.forEach(run -> found.add(RunEntry.interrupted("import", run)));
        found.sort(comparing(RunEntry::began));
        return found;
    }

    private static RunEntry committed(Ledger.Entry commit, Optional<ActiveRun> killed) {
        Instant began = killed.map(ActiveRun::began).orElse(commit.importedAt());
        Problem interrupted = Problem.of("The import was interrupted after its commit");
        return new RunEntry(
                began,
                Duration.between(began, commit.importedAt()),
                killed.isPresent() ? RunEntry.Result.WARNING : RunEntry.Result.DONE,
                commit.run(),
                commit.run(),
                "Imported run " + commit.run() + ". Its rows were not recorded.",
                killed.isPresent() ? List.of(interrupted) : List.of(),
                List.of(),
                List.of(),
                1,
                began);
    }

    /** For an import that has statements left to run after its commit, and was too short to have stored its progress. */
    static ActiveRun changingTables(Ledger.Entry commit) {
        Instant time = commit.importedAt();
        return new ActiveRun(time, "Changing the tables after the commit", 0, 0, "", "", time);
    }
}
