package dev.recordferry.exporter.pack;

import dev.recordferry.exporter.plan.RunPlan;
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
    private final RunPlan plan;
    private final boolean dryRun;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Queue<String> stored = new ConcurrentLinkedQueue<>();
    private boolean keep;

    public Uploads(Storage storage, RunPlan plan, boolean dryRun) {
        this.storage = storage;
        this.plan = plan;
        this.dryRun = dryRun;
    }

    public DataFile store(PackedFile packed) {
        String name = ObjectNames.dataFile(
                plan.run(),
                plan.attempt(),
                numbers.incrementAndGet(),
                packed.slice().table());
        DataFile file = packed.writer().finish(name, packed.operation());
        if (dryRun) {
            FileUtils.deleteQuietly(packed.writer().path().toFile());
        } else {
            storage.put(name, packed.writer().path());
            stored.add(name);
            CrashPoint.AFTER_DATA_FILE.pass();
        }
        return file;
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
