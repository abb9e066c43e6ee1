package dev.recordferry.stream;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.CrashPoint;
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
        Manifest oldest = newest;
        for (long run : runs.numbers()) {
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
        removeFiles(oldest, newest);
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

    private void removeFiles(Manifest oldest, Manifest newest) {
        Map<Long, Map<String, List<String>>> attempts = new TreeMap<>();
        for (String folder : List.of(Names.DATA, Names.STATE)) {
            for (String name : storage.list(folder)) {
                Names.ownerOf(name)
                        .ifPresent(owner -> attempts.computeIfAbsent(owner.run(), run -> new HashMap<>())
                                .computeIfAbsent(owner.attempt(), attempt -> new ArrayList<>())
                                .add(name));
            }
        }
        // State that a later run points to and an expired one wrote is also the oldest kept run's.
        Set<String> live = oldest.stateFiles();
        attempts.forEach((run, byAttempt) -> {
            if (run < oldest.run()) {
                byAttempt.values().stream()
                        .flatMap(List::stream)
                        .filter(name -> !live.contains(name))
                        .forEach(storage::delete);
            } else if (run == newest.run()) {
                removeLosers(byAttempt, newest);
            } else if (run < newest.run() && byAttempt.size() > 1) {
                readable(run, Long.MAX_VALUE).ifPresent(winner -> removeLosers(byAttempt, winner));
            }
        });
    }

    private void removeLosers(Map<String, List<String>> byAttempt, Manifest winner) {
        byAttempt.remove(winner.attempt());
        byAttempt.values().stream().flatMap(List::stream).forEach(storage::delete);
    }
}
