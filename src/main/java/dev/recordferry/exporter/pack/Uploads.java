package dev.recordferry.exporter.pack;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.storage.Storage;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.ObjectNames;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;

/** The data files that one attempt stores. Unless they are kept, they are removed again. */
public final class Uploads implements AutoCloseable {
    private final Storage storage;
    private final long run;
    private final String attempt;
    private final boolean dryRun;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Queue<String> stored = new ConcurrentLinkedQueue<>();
    private boolean keep;

    public Uploads(Storage storage, long run, String attempt, boolean dryRun) {
        this.storage = storage;
        this.run = run;
        this.attempt = attempt;
        this.dryRun = dryRun;
    }

    public void store(PackedFile packed) {
        String name = ObjectNames.dataFile(run, attempt, numbers.incrementAndGet(), packed.table());
        DataFile file = packed.writer().finish(name, packed.operation());
        if (dryRun) {
            FileUtils.deleteQuietly(packed.writer().path().toFile());
        } else {
            storage.put(name, packed.writer().path());
            stored.add(name);
            CrashPoint.AFTER_DATA_FILE.reached();
        }
        packed.uploaded(file);
    }

    public void keep(boolean wanted) {
        keep = wanted;
    }

    @Override
    public void close() {
        try {
            if (!keep) {
                stored.forEach(storage::delete);
            }
        } catch (FerryException bucketIsDown) {
            // Retention removes them once another attempt has won this run's number.
        }
    }
}
