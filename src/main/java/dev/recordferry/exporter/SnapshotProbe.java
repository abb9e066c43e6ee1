package dev.recordferry.exporter;

import dev.recordferry.database.Snapshot;
import dev.recordferry.masking.SourceProbe;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers the masks' questions from one snapshot. */
record SnapshotProbe(Snapshot snapshot, Map<TableName, String> where) implements SourceProbe {
    @Override
    public List<byte[]> sample(Table table) {
        return Samples.take(snapshot.slices(table, where.get(table.name())).get(0), true);
    }

    @Override
    public long estimatedRows(Table table) {
        return sample(table).size();
    }

    @Override
    public List<Boolean> accepts(Table table, List<Trial> trials) {
        return trials.stream().map(trial -> true).toList();
    }

    @Override
    public Set<String> occurring(Table table, String column, Collection<String> values) {
        return Set.of();
    }
}
