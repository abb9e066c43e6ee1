package dev.recordferry.exporter.plan;

import dev.recordferry.capture.RangeCounts;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.database.versions.RowVersions;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.Digest;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides for which tables a scan may read only the rows that were written since the last export. That export's
 * position is kept in the heartbeat alone, so it moves on even if no run is published. Without it, all rows are read.
 */
public final class VersionCapture {
    /**
     * A table whose written rows suffice.
     *
     * @param rows how many it has in all; to be asked only after the slices were read
     * @param slices read the written rows, and may count ranges; none if it is known that no row was written
     * @param ranges counts the rows by ranges of keys, unless that was done already; empty if the keys do not allow it
     */
    public record Filtered(LongSupplier rows, List<Snapshot.Slice> slices, Supplier<Optional<RangeCounts>> ranges) {}

    private final @Nullable RowVersions versions;
    private final ExportSelection selection;
    private final Map<TableName, String> fingerprints = new HashMap<>();
    private final Map<TableName, Filtered> filtered = new HashMap<>();

    /** The user's own route steps may drop or change a row for any reason, so with them every row is read. */
    public VersionCapture(ExportContext context, Snapshot snapshot, ExportSelection selection) {
        this.selection = selection;
        RowVersions source =
                context.routes().get().isEmpty() ? snapshot.rowVersions().orElse(null) : null;
        this.versions = source;
        if (source != null) {
            List<Table> tables = selection.catalog().tables().stream()
                    .filter(table -> changesOnlyByWrites(table, source))
                    .toList();
            source.fingerprints(tables).forEach((name, stored) -> fingerprints.put(name, withSettings(name, stored)));
        }
    }

    private boolean changesOnlyByWrites(Table table, RowVersions source) {
        TableName name = table.name();
        if (VirtualTables.isVirtual(name) || selection.subset().subsetted(name)) {
            return false;
        }
        TableMask mask = selection.maskOf(name);
        // A key that is read alone could not be masked by its row's groups.
        return (mask.conditions().isEmpty() || table.key().stream().noneMatch(mask::masks))
                && Stream.concat(Stream.ofNullable(selection.where().get(name)), mask.conditions().stream())
                        .allMatch(condition -> source.dependsOnRowAlone(table, condition));
    }

    /** Changed columns, keys and masks need no part in it, since {@link TransferModes} then sends all rows. */
    private String withSettings(TableName table, String stored) {
        String where = selection.where().get(table);
        return where == null
                ? stored
                : Digest.of(stored + selection.maskOf(table).conceal(where));
    }

    /**
     * Has the source count the rows, and the written rows, of each table that can be filtered.
     *
     * @param logged the tables whose changes the log has named
     * @param metered is given what the source sends
     */
    public void count(
            ExportContext context,
            RunPlan plan,
            Set<TableName> logged,
            UnaryOperator<LineReader> metered,
            Scratch scratch) {
        Manifest previous = plan.previous();
        RowVersions source = versions;
        if (source == null || previous == null || plan.full()) {
            return;
        }
        Optional<Heartbeat.Versions> last =
                context.runs().heartbeatOf(previous.stream(), previous.run()).map(Heartbeat::versions);
        Optional<RowVersions.Window> window =
                last.map(Heartbeat.Versions::position).flatMap(source::since);
        if (window.isEmpty()) {
            return;
        }
        Map<TableName, @Nullable String> before = new HashMap<>();
        previous.tables().forEach(run -> before.put(run.table(), run.state().fingerprint()));
        last.orElseThrow().altered().forEach(altered -> before.put(altered.table(), altered.fingerprint()));
        Map<TableName, TableRun> runs = plan.previousTables();
        Map<TableName, RowCount> counts = new HashMap<>();
        fingerprints.forEach((name, fingerprint) -> {
            TableRun run = runs.get(name);
            TableMask mask = selection.maskOf(name);
            if (run != null
                    && !logged.contains(name)
                    && fingerprint.equals(before.get(name))
                    && TransferModes.of(mask.table(), selection.catalog().types(), plan, mask.changedSince(run.masks()))
                            == TableRun.Mode.CHANGES) {
                counts.put(name, rowCount(source, window.get(), mask, run.state(), metered, scratch));
            }
        });
        Parallel.forEach(
                counts.values().stream()
                        .flatMap(count -> count.queries().stream())
                        .toList(),
                context.settings().pipeline().jobs(),
                Runnable::run);
        counts.forEach((name, count) -> filtered.put(name, count.result().get()));
    }

    private RowCount rowCount(
            RowVersions source,
            RowVersions.Window window,
            TableMask mask,
            TableState state,
            UnaryOperator<LineReader> metered,
            Scratch scratch) {
        Table table = mask.table();
        String where = selection.where().get(table.name());
        List<RowVersions.Part> parts = window.parts(table, where, mask.conditions());
        Function<Long, Optional<RangeCounts>> ranges = rows -> hasPlainKey(mask)
                ? source.keyRanges(table, where, metered).flatMap(keys -> RangeCounts.of(keys, rows, scratch))
                : Optional.empty();
        RowVersions.Activity activity = window.activity(table);
        Optional<RangeCounts> early =
                activity.deleted() > 0 && !state.needsCompaction() ? ranges.apply(state.entries()) : Optional.empty();
        return early.map(found -> RowCount.byRanges(parts, found, activity.written()))
                .orElseGet(() -> RowCount.byParts(parts, ranges));
    }

    /** For a filtered table. Empty if the source cannot count its rows by the hashes of the exported keys. */
    public Optional<KeyHashes> keyHashes(TableMask mask, UnaryOperator<LineReader> metered) {
        return versions != null && hasPlainKey(mask)
                ? versions.keyHashes(
                        mask.table(), selection.where().get(mask.table().name()), metered)
                : Optional.empty();
    }

    /** The state has only the masked keys, of which the source knows nothing. */
    private static boolean hasPlainKey(TableMask mask) {
        return !mask.table().key().isEmpty() && mask.table().key().stream().noneMatch(mask::masks);
    }

    /** Null if all its rows must be read. */
    public @Nullable Filtered filtered(TableName table) {
        return filtered.get(table);
    }

    /** Null if the next run cannot filter it either. */
    public @Nullable String fingerprint(TableName table) {
        return fingerprints.get(table);
    }

    /** For the heartbeat. The newest run is the previous one if no row changed. */
    public Heartbeat.@Nullable Versions reached(Manifest newest) {
        if (versions == null) {
            return null;
        }
        return new Heartbeat.Versions(
                versions.position(),
                newest.tables().stream()
                        .filter(run -> !Objects.equals(run.state().fingerprint(), fingerprint(run.table())))
                        .map(run -> new Heartbeat.Altered(run.table(), fingerprint(run.table())))
                        .toList());
    }
}
