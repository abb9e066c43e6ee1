package dev.recordferry.importer.load;

import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What an import has yet to read and to stage. Nothing is written unless it all adds up, whatever the routes did. */
public final class RowCountCheck {
    private final Set<Long> lacking = ConcurrentHashMap.newKeySet();
    private final Set<PendingFile> unread = ConcurrentHashMap.newKeySet();
    private final AtomicLong unstaged = new AtomicLong();
    private volatile boolean surplusFound;

    RowCountCheck(List<PendingRun> runs) {
        for (PendingRun run : runs) {
            lacking.add(run.run());
            unread.addAll(run.files());
        }
    }

    public boolean lacks(long run) {
        return lacking.contains(run);
    }

    /** Returns false if the target has had this run, or this import has taken it already. */
    public boolean claim(long run) {
        return lacking.remove(run);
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
            throw lost("the file " + unread.iterator().next() + " was not read to its end");
        }
    }

    void requireAllStaged() {
        requireAllRead();
        if (!surplusFound) {
            throw lost("the step findSurplus did not run");
        }
        long rows = unstaged.get();
        if (rows != 0) {
            throw lost(Wording.count(Math.abs(rows), "row")
                    + (rows > 0 ? " went into the route and did not come out" : " came out twice"));
        }
    }

    static FerryException lost(String what) {
        return new FerryException("The import does not add up: " + what + ". Check your edits in routes/:"
                + " a step must pass each batch on once, and leave a row out by calling its drop().");
    }
}
