package dev.recordferry.exporter;

import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.exporter.pack.Uploads;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.SourcePosition;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.RouteCheck;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DamagedObjectException;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Retention;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.StateWriter;
import dev.recordferry.stream.TableRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** One attempt at a run, from its snapshot to its manifest. */
public final class ExportRun implements AutoCloseable {
    /** Another exporter published the run that this one was making. */
    static final class ConcurrentExportException extends FerryException {
        private static final long serialVersionUID = 1L;

        ConcurrentExportException(long run) {
            super("Another exporter published run " + run + " first", "");
        }
    }

    /** @param newest the stream's newest run, which is the previous one if nothing changed; empty in a dry run */
    private record Publication(Outcome outcome, Optional<Manifest> newest) {}

    private final ExportContext context;
    private final ExportRecorder recorder;
    private final boolean dryRun;
    private final LogCapture log;
    private final boolean readAll;
    private final RunPlan next;
    private final Uploads uploads;
    private final StateReader state;
    private final FirstFailure failure = new FirstFailure();
    private final Scratch scratch = new Scratch();
    private final RouteCheck.Step<ExportSnapshot> opened = RouteCheck.EXPORT.step("openSnapshot");
    private final RouteCheck.Step<Publication> published = RouteCheck.EXPORT.step("publishManifest");

    ExportRun(ExportContext context, ExportRecorder recorder, ExportOptions options, LogCapture log, boolean readAll) {
        this.context = context;
        this.recorder = recorder;
        this.dryRun = options.dryRun();
        this.log = log;
        this.readAll = readAll;
        this.next = RunPlan.next(context.runs(), context.settings(), options);
        this.uploads = new Uploads(context.runs().storage(), next.run(), next.attempt(), dryRun);
        this.state = new StateReader(context.runs().storage(), scratch);
    }

    FirstFailure failure() {
        return failure;
    }

    boolean dryRun() {
        return dryRun;
    }

    void openSnapshot() {
        context.report().phase("Opening the snapshot");
        opened.run(() -> ExportSnapshot.open(context, next, log, readAll, state, scratch, failure));
    }

    List<SliceExport> slices() {
        return opened.result().slices();
    }

    void upload(PackedFile file) {
        if (!failure.happened()) {
            uploads.store(file);
        }
    }

    void publish() {
        published.run(() -> publish(opened.result()));
    }

    private Publication publish(ExportSnapshot export) {
        export.progress().close();
        context.report().phase("Publishing");
        failure.check();
        export.slices().forEach(SliceExport::requireAllUploaded);
        export.snapshot().verifyConsistent();
        SubsetReport subset =
                SubsetReport.of(context, export.selection(), export.subset().counts(), export.snapshot());
        (dryRun ? subset.inFull() : subset.warnings()).forEach(context.report()::line);
        export.snapshot().close();
        Manifest previous = export.plan().previous();
        Optional<Manifest> repeated = Optional.ofNullable(previous).filter(run -> export.unchangedSince(run, dryRun));
        Optional<Manifest> newest = dryRun ? Optional.empty() : repeated.or(() -> Optional.of(writeManifest(export)));
        newest.ifPresent(manifest -> writeHeartbeat(export, manifest));
        long rows = export.tables().stream().mapToLong(TableExport::rowsRead).sum();
        String read = "Read " + Wording.count(rows, "row") + " from the source, "
                + Wording.bytes(export.bytes().sum()) + " in all.";
        if (repeated.isPresent()) {
            export.selection().masks().notices().forEach(context.report()::line);
            return new Publication(
                    Outcome.idle("No changes since run " + repeated.get().run() + ". " + read), newest);
        }
        context.report().line(read);
        ExportReport report = new ExportReport(context.report(), export.plan(), export.tables(), export.selection());
        return new Publication(report.print(dryRun), newest);
    }

    private Manifest writeManifest(ExportSnapshot export) {
        StateWriter writer = new StateWriter(context.runs().storage(), state, scratch, next.run(), next.attempt());
        List<TableRun> tables = export.tables().stream()
                .map(table -> table.storeState(writer, export.log().mark(table.name())))
                .toList();
        writer.flush();
        CrashPoint.AFTER_STATE.reached();
        Catalog catalog = export.selection().catalog();
        Manifest.Log position = export.log().position();
        Duration retention = context.settings().retention();
        RunPlan plan = export.plan();
        List<String> definitions = plan.previous() == null
                ? List.of()
                : DefinitionChanges.between(plan.previous().catalog(), catalog);
        Manifest manifest = plan.manifest(export.sourcePosition(), catalog, tables, retention, position, definitions);
        // From here on the run may exist even if the write seems to fail, so its files must stay.
        uploads.keep(true);
        log.keep();
        if (!context.runs().publish(manifest)) {
            uploads.keep(false);
            throw new ConcurrentExportException(next.run());
        }
        CrashPoint.AFTER_MANIFEST.reached();
        return manifest;
    }

    private void writeHeartbeat(ExportSnapshot export, Manifest newest) {
        SourcePosition source = export.sourcePosition();
        Manifest.Log position = export.log().position();
        String logAt = position == null ? null : position.at();
        Heartbeat heartbeat = new Heartbeat(
                Manifest.FORMAT,
                newest.stream(),
                newest.run(),
                source.asOf(),
                logAt,
                source.origin(),
                export.versions().reached(newest),
                recorder.signature());
        context.runs().writeHeartbeat(heartbeat);
        CrashPoint.AFTER_HEARTBEAT.reached();
    }

    private Optional<Manifest> newest() {
        return published.ifCompleted().flatMap(Publication::newest);
    }

    /** The manifest of this attempt, if it has published one. */
    Optional<Manifest> ownManifest() {
        return newest().filter(manifest -> manifest.attempt().equals(next.attempt()));
    }

    void releaseLog() {
        if (newest().isPresent()) {
            log.advance(next.latestLog(), opened.result().log().position());
        }
    }

    boolean full() {
        return opened.result().plan().full();
    }

    void removeExpired(Instant cutoff) {
        context.report().phase("Removing expired runs");
        int removed = newest().map(
                        run -> new Retention(context.runs(), expired -> recorder.beforeDeleting(expired, run))
                                .deleteExpired(run, cutoff))
                .orElse(0);
        if (removed > 0) {
            String runs = opened.result().plan().masksChanged()
                    ? Wording.count(removed, "run") + " from before the masks changed"
                    : Wording.count(removed, "expired run");
            context.report().line("Removed " + runs + ".");
        }
    }

    /** To be called once the route has returned. Throws if the run failed before it was published. */
    Outcome outcome() {
        Optional<FerryException> failed = failure.get().map(this::explain);
        Optional<Outcome> outcome = published.ifCompleted().map(Publication::outcome);
        if (outcome.isPresent()) {
            return failed.map(FerryException::problem)
                    .map(outcome.get()::andLaterStepFailed)
                    .orElseGet(outcome::get);
        }
        // A concurrent exporter's retention may have deleted the state that this attempt was reading.
        if (failed.filter(DamagedObjectException.class::isInstance).isPresent()
                && context.runs().highestNumber() >= next.run()) {
            throw new ConcurrentExportException(next.run());
        }
        throw failed.orElseGet(() -> new FerryException(
                "The export route ended without its step publishManifest, so nothing was published",
                "Check your edits in routes/."));
    }

    /** The message of an unexpected exception may quote a row that was not masked yet, so it is withheld. */
    private FerryException explain(Throwable cause) {
        FerryException explained = FerryException.explain(cause);
        if (!(explained instanceof FerryException.Unexpected)
                || !context.settings().masks().enabled()) {
            return explained;
        }
        return new FerryException(
                "A step failed with "
                        + ExceptionUtils.getRootCause(cause).getClass().getName(),
                "Its message is not shown, since it may hold unmasked values."
                        + "\nIf you edited a route or added a filter, look there first. --verbose shows where it happened.",
                cause);
    }

    @Override
    public void close() {
        opened.ifCompleted().ifPresent(ExportSnapshot::close);
        uploads.close();
        scratch.close();
    }

    @Override
    public String toString() {
        return "run " + next.run();
    }
}
