package dev.recordferry.exporter;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.pack.PackedFile;
import dev.recordferry.exporter.pack.Uploads;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.SourceState;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import dev.recordferry.stream.DamagedObjectException;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Retention;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.StateWriter;
import dev.recordferry.stream.TableRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** One attempt at a run, from its snapshot to its manifest. */
public final class ExportRun implements AutoCloseable {
    private final ExportContext source;
    private final ExportOptions options;
    private final FirstFailure failure = new FirstFailure();
    private final Scratch scratch = new Scratch();
    private final LogCapture log;
    private RunPlan plan;
    private final Uploads uploads;
    private final StateReader state;
    private final List<TableExport> tables = new ArrayList<>();
    private final List<SliceExport> slices = new ArrayList<>();
    private Report.Progress progress = rows -> {};
    private @Nullable Snapshot snapshot;
    private @Nullable SourceState sourceState;
    private @Nullable ExportSelection selection;
    private @Nullable Manifest newest;
    private @Nullable Outcome outcome;

    ExportRun(ExportContext source, ExportOptions options, LogCapture log) {
        this.log = log;
        this.source = source;
        this.options = options;
        this.plan = RunPlan.next(source.runs(), source.settings(), options);
        this.uploads = new Uploads(source.runs().storage(), plan, options.dryRun());
        this.state = new StateReader(source.runs().storage(), scratch);
    }

    void open() {
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(source);
        log.prepare(plan, chooser);
        snapshot = source.database().snapshot(chooser);
        sourceState = SourceState.of(snapshot, plan, source);
        selection = chooser.select(snapshot.catalog(), plan.lastRun(snapshot.identity()));
        selection.requireSoundMasks(source.database());
        plan = plan.under(selection.masks());
        TableExport.Context context = new TableExport.Context(
                source.settings(),
                plan,
                !source.routes().get().isEmpty(),
                state,
                scratch,
                failure,
                rows -> progress.advance(rows));
        Map<TableName, TableRun> before = plan.previousTables();
        Map<TableName, List<Spool>> changedKeys = log.changedKeys(plan, snapshot, selection, scratch);
        long estimate = 0;
        for (Table table : selection.catalog().tables()) {
            TableName name = table.name();
            TableExport export = new TableExport(
                    context,
                    selection.masks().of(name),
                    before.get(name),
                    snapshot,
                    selection.where().get(name),
                    changedKeys.get(name));
            tables.add(export);
            for (Snapshot.Slice part : export.slices()) {
                slices.add(new SliceExport(context, export, part, slices.size()));
                estimate += part.estimatedRows();
            }
        }
        progress = source.report().progress("Reading", estimate);
    }

    FirstFailure failure() {
        return failure;
    }

    List<SliceExport> slices() {
        return slices;
    }

    boolean full() {
        return plan.full();
    }

    void upload(PackedFile file) {
        if (!failure.happened()) {
            file.slice().uploaded(uploads.store(file));
        }
    }

    void publish() {
        progress.close();
        failure.check();
        slices.forEach(SliceExport::requireAllAccountedFor);
        Snapshot taken = requireNonNull(snapshot);
        ExportSelection chosen = requireNonNull(selection);
        taken.confirm();
        taken.close();
        Manifest previous = plan.previous();
        if (previous != null
                && !plan.full()
                && (options.dryRun() || !log.hasNews(previous))
                && Objects.equals(previous.maskedSince(), plan.maskedSince())
                && tables.stream().noneMatch(TableExport::changed)
                && previous.catalog().definitions().equals(chosen.catalog().definitions())
                && previous.catalog().counters().equals(chosen.catalog().counters())) {
            confirm(previous);
            chosen.masks().notices().forEach(source.report()::line);
            outcome = Outcome.idle("No changes since run " + previous.run() + ".");
            return;
        }
        if (!options.dryRun()) {
            confirm(publishManifest(chosen.catalog()));
        }
        outcome = new ExportReport(source.report(), plan, tables, chosen).print(options.dryRun());
    }

    private Manifest publishManifest(Catalog catalog) {
        StateWriter writer = new StateWriter(source.runs().storage(), state, scratch, plan.run(), plan.attempt());
        List<TableRun> parts = tables.stream()
                .map(table -> table.store(writer, log.mark(table.table().name())))
                .toList();
        writer.flush();
        CrashPoint.AFTER_STATE.pass();
        Manifest manifest = plan.manifest(
                requireNonNull(sourceState), catalog, parts, source.settings().retention(), log.position());
        // From here on the run may exist even if the write seems to fail, so its files must stay.
        uploads.keep(true);
        log.keep();
        if (!source.runs().publish(manifest)) {
            uploads.keep(false);
            throw new ConcurrentExportException(plan.run());
        }
        CrashPoint.AFTER_MANIFEST.pass();
        return manifest;
    }

    private void confirm(Manifest manifest) {
        if (!options.dryRun()) {
            source.runs()
                    .beat(new Heartbeat(
                            Manifest.FORMAT,
                            manifest.stream(),
                            manifest.run(),
                            requireNonNull(sourceState).asOf(),
                            Optional.ofNullable(log.position())
                                    .map(Manifest.Log::at)
                                    .orElse(null),
                            sourceState.origin()));
            CrashPoint.AFTER_HEARTBEAT.pass();
            newest = manifest;
        }
    }

    void releaseLog() {
        if (newest != null) {
            log.release(plan.latestLog());
        }
    }

    void removeExpired(Instant cutoff) {
        int removed = newest == null ? 0 : new Retention(source.runs()).sweep(newest, cutoff);
        if (removed > 0) {
            source.report()
                    .line("Removed "
                            + (plan.remasks()
                                    ? Wording.count(removed, "run") + " from before the masks changed."
                                    : Wording.count(removed, "expired run") + "."));
        }
    }

    /** How it ended, once the route has returned. */
    Outcome outcome() {
        Optional<FerryException> failed = failure.get().map(this::explain);
        if (outcome != null) {
            return failed.isEmpty()
                    ? outcome
                    : outcome.and(
                            Outcome.bad("A later step failed. " + failed.get().getMessage()));
        }
        // A rival's retention may have taken the state that this attempt was reading.
        if (failed.filter(DamagedObjectException.class::isInstance).isPresent()
                && source.runs().highestNumber() >= plan.run()) {
            throw new ConcurrentExportException(plan.run());
        }
        throw failed.orElseGet(
                () -> new FerryException(
                        "The export route ended without its step publishManifest, so nothing was published. Check your edits in routes/."));
    }

    /** The message of a failure that RecordFerry did not foresee may quote a row that was not masked yet. */
    private FerryException explain(Throwable cause) {
        FerryException explained = FerryException.explain(cause);
        if (!(explained instanceof FerryException.Unexpected)
                || !source.settings().masks().enabled()) {
            return explained;
        }
        return new FerryException(
                "A step failed with "
                        + ExceptionUtils.getRootCause(cause).getClass().getName()
                        + ". Its message is not shown, since it may hold unmasked values."
                        + "\nIf you edited a route or added a filter, look there first. --verbose shows where it happened.",
                cause);
    }

    @Override
    public void close() {
        progress.close();
        if (snapshot != null) {
            snapshot.close();
        }
        uploads.close();
        scratch.close();
    }

    @Override
    public String toString() {
        return "run " + plan.run();
    }
}
