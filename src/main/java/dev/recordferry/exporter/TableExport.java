package dev.recordferry.exporter;

import dev.recordferry.capture.Comparison;
import dev.recordferry.capture.Digests;
import dev.recordferry.capture.EntryWriter;
import dev.recordferry.capture.KeyedScan;
import dev.recordferry.capture.KeylessScan;
import dev.recordferry.capture.StateIndex;
import dev.recordferry.capture.UniqueCheck;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.masking.RowMasker;
import dev.recordferry.masking.TableMask;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.FirstFailure;
import dev.recordferry.model.Layout;
import dev.recordferry.model.OlderRows;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.StateWriter;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One table's part in a run. */
final class TableExport {
    /** What all tables of a run share. */
    record Context(
            ExporterSettings settings,
            RunPlan plan,
            StateReader state,
            Scratch scratch,
            FirstFailure failure,
            LongConsumer progress) {}

    private static final TableState NO_STATE = new TableState(List.of(), List.of(), null);

    private static final int PREVIEWED = 3;

    private final Table table;
    private final TableMask mask;
    private final RowMasker masker;
    private final List<String> preview = new CopyOnWriteArrayList<>();
    private final TableRun.Mode mode;
    private final TableState last;
    private final Comparison comparison;
    private final List<UniqueCheck> checks = new ArrayList<>();
    private final AtomicInteger openSlices;
    private final Queue<DataFile> files = new ConcurrentLinkedQueue<>();
    private final LongAdder dropped = new LongAdder();

    TableExport(Context context, TableMask mask, @Nullable TableRun before, int slices) {
        RunPlan plan = context.plan();
        this.table = mask.table();
        this.mask = mask;
        this.masker = mask.masker(context.scratch());
        this.mode = modeOf(table, plan, mask.changedSince(before == null ? List.of() : before.masks()));
        this.last = before == null || mode == TableRun.Mode.REPLACE ? NO_STATE : before.state();
        this.openSlices = new AtomicInteger(slices);
        for (List<String> unique : mask.uniqueSets()) {
            checks.add(new UniqueCheck(
                    Layout.ofRows(table),
                    unique,
                    new DigestSet(context.scratch(), last.entries()),
                    () -> mask.collision(unique),
                    null));
        }
        Digests digests = new Digests(plan.seed());
        if (table.key().isEmpty()) {
            comparison = new KeylessScan(
                    mode == TableRun.Mode.CHANGES ? last.digest() : null, plan.full(), digests, context.scratch());
            return;
        }
        PipelineSettings pipeline = context.settings().pipeline();
        boolean resend = mode != TableRun.Mode.CHANGES;
        Predicate<Row> leftOut = plan.since() == null
                ? row -> false
                : OlderRows.of(table, pipeline.timestampColumn(), plan.since(), pipeline.timeZone());
        comparison = new KeyedScan(
                table.name(),
                new KeyedScan.Plan(
                        resend, plan.full(), resend || plan.full() || before == null || last.worn(), leftOut),
                digests,
                () -> new StateIndex(context.scratch(), context.state().entries(last), last.entries()),
                context.scratch());
        if (!keyIsEnforced(table)) {
            checks.add(new UniqueCheck(
                    Layout.ofRows(table),
                    table.key(),
                    new DigestSet(context.scratch(), last.entries()),
                    () -> badKey("two rows have the same values there"),
                    () -> badKey("a row has NULL there")));
        }
    }

    /** @param remasked the columns whose masks are not those of the previous run */
    private static TableRun.Mode modeOf(Table table, RunPlan plan, Set<String> remasked) {
        Manifest previous = plan.previous();
        Optional<Table> earlier =
                previous == null ? Optional.empty() : previous.catalog().table(table.name());
        if (earlier.isEmpty()) {
            // Nobody knows what was deleted while a table was away.
            if (table.key().isEmpty()
                    || (previous != null && previous.departed().contains(table.name()))) {
                return TableRun.Mode.REPLACE;
            }
            return plan.since() == null ? TableRun.Mode.RESEND : TableRun.Mode.CHANGES;
        }
        // A delete would name a key as it was masked before, or not at all.
        if (!sameKey(table, earlier.get()) || table.key().stream().anyMatch(remasked::contains)) {
            return TableRun.Mode.REPLACE;
        }
        if (remasked.isEmpty() && shape(table).equals(shape(earlier.get()))) {
            return TableRun.Mode.CHANGES;
        }
        return table.key().isEmpty() ? TableRun.Mode.REPLACE : TableRun.Mode.RESEND;
    }

    /** Whether the old keys still name the same rows, as they do when an integer or a text is merely widened. */
    private static boolean sameKey(Table now, Table earlier) {
        Function<Column, String> family = column ->
                column.type().holds(DataType.Kind.INTEGER) || column.type().holds(DataType.Kind.TEXT)
                        ? column.type().kind().name()
                        : column.type().sql();
        return now.key().equals(earlier.key())
                && now.keyColumns().stream()
                        .map(family)
                        .toList()
                        .equals(earlier.keyColumns().stream().map(family).toList());
    }

    private static List<List<Object>> shape(Table table) {
        return table.columns().stream()
                .map(column -> List.<Object>of(column.name(), column.type(), column.withheld()))
                .toList();
    }

    private static boolean keyIsEnforced(Table table) {
        return table.keyColumns().stream().noneMatch(Column::nullable)
                && table.constraints().stream()
                        .anyMatch(constraint -> constraint.unique()
                                && constraint.plain()
                                && table.key().containsAll(constraint.columns()));
    }

    private FerryException badKey(String why) {
        return new FerryException("The key of " + table.name() + " is set to " + String.join(", ", table.key())
                + ", but " + why + ". Name columns that tell all rows apart in tables." + table.name()
                + ".key, or remove that setting.");
    }

    Table table() {
        return table;
    }

    TableMask mask() {
        return mask;
    }

    /** Masks whole rows, or the keys of a batch of deletes. */
    void mask(Batch batch) {
        masker.mask(batch);
    }

    /** The masked columns of its first few rows. */
    List<String> preview() {
        return preview.stream().limit(PREVIEWED).toList();
    }

    Comparison.Sorted sort(Batch batch) {
        List<Row> kept = batch.kept();
        if (mask.masksValues() && preview.size() < PREVIEWED) {
            kept.stream().limit(PREVIEWED).forEach(row -> preview.add(mask.preview(row.line())));
        }
        dropped.add(batch.rows().size() - (long) kept.size());
        checks.forEach(check -> check.check(kept));
        return comparison.sort(batch);
    }

    /** What is left to send, if that was the table's last slice. */
    Optional<Comparison.Rest> sliceEnded() {
        return openSlices.decrementAndGet() == 0 ? Optional.of(comparison.finish()) : Optional.empty();
    }

    void add(DataFile file) {
        files.add(file);
    }

    TableRun.Mode mode() {
        boolean keylessChanged =
                table.key().isEmpty() && !Objects.equals(comparison.state().digest(), last.digest());
        return keylessChanged ? TableRun.Mode.REPLACE : mode;
    }

    boolean changed() {
        return mode() != TableRun.Mode.CHANGES || records(Operation.UPSERT) + records(Operation.DELETE) > 0;
    }

    long records(Operation operation) {
        return files.stream()
                .filter(file -> file.operation() == operation)
                .mapToLong(DataFile::records)
                .sum();
    }

    long dropped() {
        return dropped.sum();
    }

    List<DataFile> files() {
        return files.stream().sorted(Comparator.comparing(DataFile::name)).toList();
    }

    /** Stores its new state, and describes it for the manifest. */
    TableRun store(StateWriter writer) {
        Comparison.State state = comparison.state();
        List<TableState.Segment> base = state.base() ? new ArrayList<>() : last.base();
        List<TableState.Segment> deltas = state.base() ? List.of() : last.deltas();
        for (EntryWriter.Frames frames : state.entries()) {
            if (state.base()) {
                base.add(writer.add(frames.file(), frames.entries()));
            } else {
                deltas = writer.append(deltas, frames.file(), frames.entries());
            }
        }
        return new TableRun(
                table.name(), mode(), files(), new TableState(base, deltas, state.digest()), mask.describe());
    }
}
