package dev.recordferry.exporter;

import static java.util.Objects.requireNonNull;

import dev.failsafe.RetryPolicy;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.versions.FullScanNeededException;
import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Retry;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** One named exporter. Its public steps are those that {@code routes/export.yaml} calls. It makes one run at a time. */
public final class Exporter {
    private static final int ATTEMPTS = 5;

    /** Retention lists thousands of objects, which is too slow for each run of a schedule in seconds. */
    private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(10);

    private final ExportContext context;
    private final ExportRecorder recorder;
    private volatile @Nullable ExportRun current;

    private Instant lastSweep = Instant.MIN;

    public Exporter(ExportContext context, ExportRecorder recorder) {
        this.context = context;
        this.recorder = recorder;
    }

    /**
     * Exports one run through the route, and records how that went. Retries if a migration or a concurrent exporter
     * interfered.
     *
     * @param loadRoute may fail, like any other part of the export
     */
    public Outcome export(ExportOptions options, Runnable loadRoute, Runnable route) {
        Supplier<ExportRecorder.Result> export = () -> {
            context.settings().masks().requireFile();
            loadRoute.run();
            return exportReadingAllIfInDoubt(options, route);
        };
        return options.dryRun() ? export.get().outcome() : recorder.record(export);
    }

    private ExportRecorder.Result exportReadingAllIfInDoubt(ExportOptions options, Runnable route) {
        try {
            return exportRetrying(options, false, route);
        } catch (FullScanNeededException doubt) {
            context.report().line(doubt.getMessage() + " Reading all rows instead.");
            return exportRetrying(options, true, route);
        }
    }

    private ExportRecorder.Result exportRetrying(ExportOptions options, boolean readAll, Runnable route) {
        try {
            return Retry.run(attempt -> attempt(options, readAll, route), this::retryPolicy);
        } catch (SnapshotLostException | ExportRun.ConcurrentExportException last) {
            throw new FerryException(
                    last.problem()
                            .remedy("That happened " + ATTEMPTS + " times in a row, so nothing was published."
                                    + " Export at a quieter time, or exclude the table that keeps changing."),
                    last);
        }
    }

    private RetryPolicy<ExportRecorder.Result> retryPolicy() {
        return RetryPolicy.<ExportRecorder.Result>builder()
                .handle(List.of(SnapshotLostException.class, ExportRun.ConcurrentExportException.class))
                .withMaxAttempts(ATTEMPTS)
                .withBackoff(Duration.ofMillis(500), Duration.ofSeconds(4))
                .onRetryScheduled(
                        retry -> context.report().line(retry.getLastException().getMessage() + " Beginning again."))
                .build();
    }

    private ExportRecorder.Result attempt(ExportOptions options, boolean readAll, Runnable route) {
        try (LogCapture log = new LogCapture(context, options.dryRun());
                ExportRun run = new ExportRun(context, recorder, options, log, readAll)) {
            current = run;
            route.run();
            return new ExportRecorder.Result(run.outcome(), run.ownManifest());
        } finally {
            current = null;
        }
    }

    /** Removes what {@code capture=log} keeps in the source. */
    public Outcome release() {
        return LogCapture.release(context);
    }

    /** Ends the current run, if there is one, without publishing it. */
    public void fail(Throwable failure) {
        Optional.ofNullable(current).ifPresent(run -> run.failure().record(failure));
    }

    public ExportRun openSnapshot() {
        run().openSnapshot();
        return run();
    }

    public List<SliceExport> slices() {
        return run().slices();
    }

    public Iterator<Batch> read(SliceExport slice) {
        return slice.read();
    }

    public Batch mask(Batch batch) {
        SliceExport.of(batch).mask(batch);
        return batch;
    }

    public SliceExport.Changes keepChanged(Batch batch) {
        return SliceExport.of(batch).keepChanged(batch);
    }

    public SliceExport.Changes finishSlice(SliceExport slice) {
        return slice.finish();
    }

    public Iterator<PackedFile.Chunk> cutAtFileEnds(SliceExport.Changes changes) {
        return changes.slice().split(changes);
    }

    public void upload(PackedFile file) {
        run().upload(file);
    }

    /** A dry run ends here, since the steps that follow assume that the run was published. */
    public void publishManifest(Exchange exchange) {
        run().publish();
        exchange.setRouteStop(run().dryRun());
    }

    public void releaseLog() {
        run().releaseLog();
    }

    public void removeExpired() {
        Duration retention = context.settings().retention();
        Instant now = Instant.now();
        if (now.isAfter(lastSweep.plus(ObjectUtils.min(retention, BETWEEN_SWEEPS))) || run().full()) {
            // If this sweep fails, the next run repeats it.
            lastSweep = Instant.MIN;
            run().removeExpired(now.minus(retention));
            lastSweep = now;
        }
    }

    private ExportRun run() {
        return requireNonNull(current, "The export route runs only as part of an export");
    }
}
