package dev.recordferry.exporter;

import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.objects.LargeObjectAccess;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.exporter.plan.RunPlan;
import dev.recordferry.exporter.plan.SelectionErrors;
import dev.recordferry.exporter.plan.SourcePosition;
import dev.recordferry.exporter.plan.VersionCapture;
import dev.recordferry.exporter.subset.Subset;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.TableRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** An open snapshot and its plan: the result of the step {@code openSnapshot}. Its slices can be read in parallel. */
record ExportSnapshot(
        Snapshot snapshot,
        RunPlan plan,
        SourcePosition sourcePosition,
        ExportSelection selection,
        Subset subset,
        LogCapture.Result log,
        VersionCapture versions,
        BytesRead bytes,
        List<TableExport> tables,
        List<SliceExport> slices,
        Report.Progress progress)
        implements AutoCloseable {

    /** @param readAll whether an earlier attempt found that the written rows do not suffice */
    static ExportSnapshot open(
            ExportContext context,
            RunPlan next,
            LogCapture log,
            boolean readAll,
            StateReader state,
            Scratch scratch,
            FirstFailure failure) {
        ExportSelection.Chooser chooser = new ExportSelection.Chooser(context);
        return new SelectionErrors(context, next, chooser)
                .explaining(() -> open(context, next, chooser, log, readAll, state, scratch, failure));
    }

    private static ExportSnapshot open(
            ExportContext context,
            RunPlan next,
            ExportSelection.Chooser chooser,
            LogCapture log,
            boolean readAll,
            StateReader state,
            Scratch scratch,
            FirstFailure failure) {
        log.prepare(next, chooser);
        Snapshot snapshot = context.database().snapshot(chooser);
        try {
            SourcePosition sourcePosition = SourcePosition.requireNotBehind(snapshot, next, context);
            ExportSelection selection = chooser.select(snapshot, next.lastRun(snapshot.identity()));
            selection.requireDecided(context.database());
            RunPlan plan = next.withMasks(selection.masks());
            LogCapture.Result changes = log.read(plan, snapshot, selection, scratch);
            VersionCapture versions = new VersionCapture(context, snapshot, selection);
            BytesRead bytes = new BytesRead();
            if (!readAll) {
                versions.count(context, plan, changes.changedKeys().keySet(), bytes::counting, scratch);
            }
            Subset subset = Subset.compute(snapshot, selection, scratch);
            snapshot.extendVirtualTables(table ->
                    Snapshot.Slice.concat(subset.slices(table, selection.where().get(table.name()), List.of())));
            new LargeObjectAccess(state, scratch).require(snapshot, selection.catalog(), plan.previousTables());
            TableExport.Shared shared = new TableExport.Shared(
                    context.settings(),
                    plan,
                    selection.catalog().types(),
                    !context.routes().get().isEmpty(),
                    subset,
                    versions,
                    bytes,
                    state,
                    scratch,
                    failure);
            Map<TableName, TableRun> previous = plan.previousTables();
            List<TableExport> tables = selection.catalog().tables().stream()
                    .map(Table::name)
                    .map(name -> new TableExport(
                            shared,
                            selection.maskOf(name),
                            previous.get(name),
                            snapshot,
                            selection.where().get(name),
                            changes.changedKeys().get(name)))
                    .toList();
            long estimate =
                    tables.stream().mapToLong(TableExport::estimatedRows).sum();
            Report.Progress progress = context.report().progress("Reading", estimate);
            List<SliceExport> slices = new ArrayList<>();
            for (TableExport table : tables) {
                table.slices().forEach(slice -> slices.add(new SliceExport(shared, table, slice, progress)));
            }
            return new ExportSnapshot(
                    snapshot,
                    plan,
                    sourcePosition,
                    selection,
                    subset,
                    changes,
                    versions,
                    bytes,
                    tables,
                    slices,
                    progress);
        } catch (RuntimeException | Error e) {
            snapshot.close();
            throw e;
        }
    }

    /** Whether a new run would only repeat the previous one. To be asked after all rows were read. */
    boolean unchangedSince(Manifest previous, boolean dryRun) {
        Catalog before = previous.catalog();
        Catalog now = selection.catalog();
        return !plan.full()
                && (dryRun || !log.differsFrom(previous))
                && Objects.equals(previous.maskedSince(), plan.maskedSince())
                && tables.stream().noneMatch(TableExport::changed)
                && before.definitions().equals(now.definitions())
                && before.standaloneSequences().equals(now.standaloneSequences());
    }

    @Override
    public void close() {
        progress.close();
        snapshot.close();
    }
}
