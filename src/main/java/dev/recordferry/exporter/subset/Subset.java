package dev.recordferry.exporter.subset;

import dev.recordferry.config.subset.SubsetCounts;
import dev.recordferry.config.subset.SubsetGraph;
import dev.recordferry.database.Snapshot;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.storage.scratch.Scratch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows that travel, as of one snapshot. It is valid while the snapshot and the scratch folder are open. */
public final class Subset {
    private final Snapshot snapshot;
    private final Map<TableName, SubsetReader> readers = new HashMap<>();
    private final SubsetCounts counts;

    /** Throws as soon as there are more rows than {@code subsetMaxRows}. Reads nothing if no table is subsetted. */
    public static Subset compute(Snapshot snapshot, ExportSelection selection, Scratch scratch) {
        return new Subset(
                new Source(snapshot, selection.catalog(), selection.where(), scratch, Costs.USUAL), selection.subset());
    }

    Subset(Source source, SubsetGraph graph) {
        this.snapshot = source.snapshot();
        if (!graph.active()) {
            counts = SubsetCounts.NONE;
            return;
        }
        JitPolicy.expect(Long.MAX_VALUE);
        Closure closure = new Closure(source, graph);
        closure.compute();
        counts = closure.counts();
        closure.subsetted().forEach(rows -> readers.put(rows.name(), new SubsetReader(source, rows)));
    }

    public SubsetCounts counts() {
        return counts;
    }

    /** Whether the table is subsetted. Its rows can then come and go without changing. */
    public boolean limits(TableName table) {
        return readers.containsKey(table);
    }

    /** As {@link Snapshot#slices}, with only the rows that travel. */
    public List<Snapshot.Slice> slices(Table table, @Nullable String where, List<String> conditions) {
        SubsetReader reader = readers.get(table.name());
        return reader == null ? snapshot.slices(table, where, conditions) : reader.slices(table, where, conditions);
    }
}
