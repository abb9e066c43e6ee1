package dev.recordferry.stream;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.CrashPoint;
import dev.recordferry.model.Parallel;
import dev.recordferry.storage.Storage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Removes what a stream no longer needs. Manifests go first and oldest first, so whenever it stops, the runs that remain
 * are unbroken and whole.
 */
public final class Retention {
    /** Only the oldest names are listed, since a schedule of seconds leaves millions. A loser further on goes when it expires. */
    private static final int AT_ONCE = 5000;

    private static final int DELETES_AT_ONCE = 8;

    private final Runs runs;
    private final Storage storage;

    public Retention(Runs runs) {
        this.runs = runs;
        this.storage = runs.storage();
    }

    /**
     * Keeps the runs made after the cut-off, the newest full run with all after it, the state that they point to, the
     * files of attempts that may still be running, and everything that RecordFerry did not write. Runs from before
     * the masks last changed go whatever their age.
     *
     * @return how many runs it removed
     */
    public int sweep(Manifest newest, Instant cutoff) {
        long needed =
                newest.newestFull() == null ? newest.run() : newest.newestFull().run();
        long outdated = requireNonNullElse(newest.maskedSince(), 0L);
        int removed = 0;
        Manifest oldest = null;
        while (oldest == null) {
            List<Long> numbers = storage.list(Names.RUNS, AT_ONCE).stream()
                    .flatMap(name -> Names.runOf(name).stream())
                    .toList();
            oldest = numbers.isEmpty() ? newest : null;
            for (long run : numbers) {
                Optional<Manifest> manifest = run >= newest.run() ? Optional.of(newest) : readable(run, needed);
                if (manifest.isPresent()
                        && (run >= needed
                                || (run >= outdated && manifest.get().time().isAfter(cutoff)))) {
                    oldest = manifest.get();
                    break;
                }
                storage.delete(Names.manifest(run));
                removed++;
                CrashPoint.DURING_RETENTION.pass();
            }
        }
        for (String folder : List.of(Names.DATA, Names.STATE)) {
            List<String> names;
            do {
                names = storage.list(folder, AT_ONCE);
            } while (remove(unneeded(names, oldest, newest)) && names.size() == AT_ONCE);
        }
        return removed;
    }

    /** A damaged manifest before the newest full run is of use to nobody, and must not stop retention for good. */
    private Optional<Manifest> readable(long run, long needed) {
        try {
            return runs.manifest(run);
        } catch (Damaged damaged) {
            if (run >= needed) {
                throw damaged;
            }
            return Optional.empty();
        }
    }

    private List<String> unneeded(List<String> names, Manifest oldest, Manifest newest) {
        Map<Long, Map<String, List<String>>> attempts = new TreeMap<>();
        for (String name : names) {
            Names.ownerOf(name)
                    .ifPresent(owner -> attempts.computeIfAbsent(owner.run(), run -> new HashMap<>())
                            .computeIfAbsent(owner.attempt(), attempt -> new ArrayList<>())
                            .add(name));
        }
        attempts.forEach((run, byAttempt) -> {
            if (run >= oldest.run()) {
                Optional<Manifest> winner = run == newest.run()
                        ? Optional.of(newest)
                        : run < newest.run() && byAttempt.size() > 1 ? readable(run, Long.MAX_VALUE) : Optional.empty();
                byAttempt
                        .keySet()
                        .removeIf(attempt ->
                                winner.isEmpty() || winner.get().attempt().equals(attempt));
            }
        });
        // State that a later run points to and an expired one wrote is also the oldest kept run's.
        Set<String> live = oldest.stateFiles();
        return attempts.values().stream()
                .flatMap(byAttempt -> byAttempt.values().stream())
                .flatMap(List::stream)
                .filter(name -> !live.contains(name))
                .toList();
    }

    private boolean remove(List<String> names) {
        Parallel.forEach(names, DELETES_AT_ONCE, storage::delete);
        return !names.isEmpty();
    }
}
