package dev.recordferry.exporter;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.exporter.pack.FileChunk;
import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.camel.Exchange;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** One named exporter. Its public steps are those that {@code routes/export.yaml} calls. It makes one run at a time. */
public final class Exporter {
    private static final int ATTEMPTS = 5;

    /** A sweep lists thousands of names, which a schedule of seconds cannot afford each time. */
    private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(10);

    private final ExportContext source;
    private volatile @Nullable ExportRun current;
    private volatile boolean dryRun;
    private Instant lastSweep = Instant.MIN;

    public Exporter(ExportContext source) {
        this.source = source;
    }

    /** Makes one run by way of the route. Begins again if a migration or a rival exporter came in between. */
    public Outcome export(ExportOptions options, Runnable route) {
        dryRun = options.dryRun();
        for (int attempt = 1; ; attempt++) {
            try (LogCapture log = new LogCapture(source, options.dryRun());
                    ExportRun run = new ExportRun(source, options, log)) {
                current = run;
                route.run();
                return run.outcome();
            } catch (SnapshotLostException | ConcurrentExportException interrupted) {
                if (attempt == ATTEMPTS) {
                    throw new FerryException(
                            interrupted.getMessage() + " That happened " + ATTEMPTS
                                    + " times in a row, so nothing was published. Export at a quieter time, or exclude the table that keeps changing.",
                            interrupted);
                }
                source.report().line(interrupted.getMessage() + " Beginning again.");
                LockSupport.parkNanos(Duration.ofMillis(250L << attempt).toNanos());
            } finally {
                current = null;
            }
        }
    }

    /** Removes what {@code capture=log} keeps in the source. */
    public Outcome release() {
        return LogCapture.release(source);
    }

    /** Ends the run that is under way, if one is, without publishing it. */
    public void fail(Throwable failure) {
        ExportRun run = current;
        if (run != null) {
            run.failure().record(failure);
        }
    }

    public ExportRun openSnapshot() {
        run().open();
        return run();
    }

    public List<SliceExport> slices() {
        return run().slices();
    }

    public Iterator<Batch> read(SliceExport slice) {
        return slice.read();
    }

    public Batch mask(Batch batch) {
        run().slices().get(batch.origin()).mask(batch);
        return batch;
    }

    public SliceChanges keepChanged(Batch batch) {
        return run().slices().get(batch.origin()).keepChanged(batch);
    }

    public SliceChanges finishSlice(SliceExport slice) {
        return slice.finish();
    }

    public Iterator<FileChunk> cutAtFileEnds(SliceChanges changes) {
        return changes.slice().cut(changes);
    }

    public void upload(PackedFile file) {
        run().upload(file);
    }

    /** A dry run ends here, since the steps that follow take the run for published. */
    public void publishManifest(Exchange exchange) {
        run().publish();
        exchange.setRouteStop(dryRun);
    }

    public void releaseLog() {
        run().releaseLog();
    }

    public void removeExpired() {
        Duration retention = source.settings().retention();
        Instant now = Instant.now();
        if (now.isAfter(lastSweep.plus(ObjectUtils.min(retention, BETWEEN_SWEEPS))) || run().full()) {
            // If this sweep fails, the next run makes up for it.
            lastSweep = Instant.MIN;
            run().removeExpired(now.minus(retention));
            lastSweep = now;
        }
    }

    private ExportRun run() {
        return requireNonNull(current, "The export route runs only as part of an export");
    }
}
