package dev.recordferry.stream;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.Parallel;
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
 * are unbroken and whole. Nothing is removed because a listing lacks a name or has it in a certain place.
 */
public final class Retention {
    /** Only the oldest names are kept in memory, since a schedule of seconds leaves millions. A loser further on goes when it expires. */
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
        long run = oldestFrom(1, needed);
        while (run < needed) {
            Optional<Manifest> manifest = readable(run, needed);
            if (manifest.isPresent()
                    && run >= outdated
                    && manifest.get().exportTime().isAfter(cutoff)) {
                break;
            }
            if (manifest.isEmpty() && !exists(run)) {
                run = oldestFrom(run + 1, needed);
                continue;
            }
            storage.delete(ObjectNames.manifest(run++));
            removed++;
            CrashPoint.DURING_RETENTION.pass();
        }
        // Without the oldest kept run, which a rival may just have removed, nothing tells which state is in use.
        Optional<Manifest> oldest = run == newest.run() ? Optional.of(newest) : runs.manifest(run);
        if (oldest.isPresent()) {
            for (String folder : List.of(ObjectNames.DATA, ObjectNames.STATE)) {
                List<String> names;
                do {
                    names = storage.list(folder, AT_ONCE);
                } while (remove(unneeded(names, oldest.get(), newest)) && names.size() == AT_ONCE);
            }
        }
        return removed;
    }

    /**
     * The oldest run from one number on, and at most the newest full run. The listing only says where to begin: it may
     * lack lower names, so the runs before that one are looked up by their numbers.
     */
    private long oldestFrom(long lowest, long needed) {
        long run = storage.list(ObjectNames.RUNS, AT_ONCE).stream()
                .flatMap(name -> ObjectNames.runOf(name).stream())
                .filter(listed -> listed >= lowest)
                .reduce(needed, Math::min);
        while (run > lowest && exists(run - 1)) {
            run--;
        }
        return run;
    }

    private boolean exists(long run) {
        try {
            return storage.read(ObjectNames.manifest(run)).isPresent();
        } catch (DamagedObjectException undecryptable) {
            return true;
        }
    }

    /** A damaged manifest before the newest full run is of use to nobody, and must not stop retention for good. */
    private Optional<Manifest> readable(long run, long needed) {
        try {
            return runs.manifest(run);
        } catch (DamagedObjectException damaged) {
            if (run >= needed) {
                throw damaged;
            }
            return Optional.empty();
        }
    }

    private List<String> unneeded(List<String> names, Manifest oldest, Manifest newest) {
        Map<Long, Map<String, List<String>>> attempts = new TreeMap<>();
        for (String name : names) {
            ObjectNames.ownerOf(name)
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
