package dev.recordferry.importer.load;

import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.RouteCheck;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Counts what an import has yet to read and to stage, so that an edited route cannot lose or duplicate rows. */
public final class RowCountCheck {
    private final Set<Long> pendingRuns = ConcurrentHashMap.newKeySet();
    private final Set<PendingFile> unread = ConcurrentHashMap.newKeySet();
    private final AtomicLong unstaged = new AtomicLong();
    private volatile boolean surplusFound;

    RowCountCheck(List<PendingRun> runs) {
        for (PendingRun run : runs) {
            pendingRuns.add(run.run());
            unread.addAll(run.files());
        }
    }

    public boolean isPending(long run) {
        return pendingRuns.contains(run);
    }

    /** Returns false if the target already has this run, or this import has already read it. */
    public boolean claim(long run) {
        return pendingRuns.remove(run);
    }

    void read(PendingFile file) {
        unread.remove(file);
    }

    void sent(long rows) {
        unstaged.addAndGet(rows);
    }

    void staged(long rows) {
        unstaged.addAndGet(-rows);
    }

    void foundSurplus() {
        surplusFound = true;
    }

    void requireAllRead() {
        if (!unread.isEmpty()) {
            throw RouteCheck.IMPORT.mismatch("the file " + unread.iterator().next() + " was not read to its end");
        }
    }

    void requireAllStaged() {
        requireAllRead();
        if (!surplusFound) {
            throw RouteCheck.IMPORT.mismatch("the step findSurplus did not run");
        }
        long rows = unstaged.get();
        if (rows != 0) {
            throw RouteCheck.IMPORT.mismatch(Wording.count(Math.abs(rows), "row")
                    + (rows > 0 ? " went into the route and did not come out" : " came out twice"));
        }
    }
}
