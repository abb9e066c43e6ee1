package dev.recordferry.stream;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.stream.ManifestReader.StoredRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * Deletes expired runs and unreferenced files. Manifests are deleted first, oldest first, so after a crash the
 * remaining runs are consecutive and complete. No delete depends on the order or completeness of a listing.
 *
 * @param beforeDeleting is given the number of each run whose manifest is about to be deleted
 */
public record Retention(Runs runs, LongConsumer beforeDeleting) {
    /**
     * Only the oldest names are kept in memory, since a run every second leaves millions. The files of a later failed
     * attempt are deleted when it expires.
     */
    private static final int NAMES_IN_MEMORY = 5000;

    private static final int CONCURRENT_DELETES = 8;

    public Retention(Runs runs) {
        this(runs, run -> {});
    }

    /**
     * Keeps the newest run and those made after the cut-off, the runs back to the full run that they build on, the state
     * and shared files that all these refer to, the files of attempts that may still be running, and everything that
     * RecordFerry did not write. Runs from before the last change of masks are deleted whatever their age.
     *
     * @return how many runs it deleted
     */
    public int deleteExpired(Manifest newest, Instant cutoff) {
        long outdated = requireNonNullElse(newest.maskedSince(), 0L);
        int removed = 0;
        ManifestReader reader = runs.readerNear(newest);
        long needed = oldestNeeded(newest, cutoff, Math.max(outdated, newest.firstRun()), reader);
        long run = oldestFrom(1, needed);
        while (run < needed) {
            Optional<Manifest> manifest = readable(reader, run);
            if (run >= outdated
                    && manifest.map(Manifest::exportTime)
                            .filter(cutoff::isBefore)
                            .isPresent()) {
                break;
            }
            if (manifest.isEmpty() && !exists(run)) {
                run = oldestFrom(run + 1, needed);
                continue;
            }
            beforeDeleting.accept(run);
            runs.storage().delete(ObjectNames.manifest(run++));
            removed++;
            CrashPoint.DURING_RETENTION.reached();
        }
        // A concurrent exporter may just have deleted the oldest kept run. Without it, the state in use is unknown.
        Optional<StoredRun> oldest = reader.read(run);
        if (oldest.isPresent()) {
            for (String folder : List.of(ObjectNames.DATA, ObjectNames.STATE)) {
                List<String> names;
                do {
                    names = runs.storage().list(folder, NAMES_IN_MEMORY);
                } while (remove(unneeded(names, oldest.get(), newest, reader)) && names.size() == NAMES_IN_MEMORY);
            }
        }
        return removed;
    }

    /** Steps back from one full run to the one before, for as long as a run between them has not expired. */
    private long oldestNeeded(Manifest newest, Instant cutoff, long lowest, ManifestReader reader) {
        long needed =
                newest.newestFull() == null ? newest.run() : newest.newestFull().run();
        long run = needed - 1;
        while (run >= lowest && exists(run)) {
            Manifest before = readable(reader, run).orElse(null);
            if (before == null) {
                run--;
                continue;
            }
            Manifest.FullRun full = before.newestFull();
            boolean restorable = full != null && full.run() >= lowest && full.run() <= run && exists(full.run());
            if (!restorable || !cutoff.isBefore(before.exportTime())) {
                break;
            }
            needed = requireNonNull(full).run();
            run = needed - 1;
        }
        return needed;
    }

    /**
     * The oldest run at or above a number, and at most the oldest needed one. The listing may lack lower names, so it
     * only gives the starting point, and earlier runs are looked up by number.
     */
    private long oldestFrom(long lowest, long needed) {
        long run = runs.storage().list(ObjectNames.RUNS, NAMES_IN_MEMORY).stream()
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
            return runs.manifestBytes(run).isPresent();
        } catch (DamagedObjectException undecryptable) {
            return true;
        }
    }

    /** A damaged manifest before the newest full run is useless, and must not block retention. */
    private static Optional<Manifest> readable(ManifestReader reader, long run) {
        return Runs.ifReadable(() -> reader.read(run)).map(StoredRun::manifest);
    }

    private static List<String> unneeded(List<String> names, StoredRun oldest, Manifest newest, ManifestReader reader) {
        Map<Long, Map<String, List<String>>> attempts = new TreeMap<>();
        for (String name : names) {
            ObjectNames.ownerOf(name)
                    .ifPresent(owner -> attempts.computeIfAbsent(owner.run(), run -> new HashMap<>())
                            .computeIfAbsent(owner.attempt(), attempt -> new ArrayList<>())
                            .add(name));
        }
        attempts.forEach((run, byAttempt) -> {
            if (run >= oldest.manifest().run()) {
                Optional<Manifest> published = run == newest.run()
                        ? Optional.of(newest)
                        : run < newest.run() && byAttempt.size() > 1 ? readable(reader, run) : Optional.empty();
                published.map(Manifest::attempt).ifPresentOrElse(byAttempt::remove, byAttempt::clear);
            }
        });
        // If a kept run refers to a file that an expired run wrote, so does the oldest kept run.
        Set<String> live = oldest.inheritedFiles();
        return attempts.values().stream()
                .flatMap(byAttempt -> byAttempt.values().stream())
                .flatMap(List::stream)
                .filter(name -> !live.contains(name))
                .toList();
    }

    private boolean remove(List<String> names) {
        Parallel.forEach(names, CONCURRENT_DELETES, runs.storage()::delete);
        return !names.isEmpty();
    }
}
