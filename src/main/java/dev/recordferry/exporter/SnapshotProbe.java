package dev.recordferry.exporter;

import dev.recordferry.database.Snapshot;
import dev.recordferry.masking.SourceProbe;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers the masks' questions from one snapshot, about the rows that are exported. */
record SnapshotProbe(Snapshot snapshot, Map<TableName, String> where) implements SourceProbe {
    @Override
    public synchronized List<byte[]> sample(Table table) {
        return snapshot.sampler().sample(table, where.get(table.name()));
    }

    @Override
    public LineReader rows(Table table) {
        return LineReader.concat(snapshot.slices(table, where.get(table.name())).stream()
                .map(Snapshot.Slice::rows)
                .toList());
    }

    @Override
    public synchronized long estimatedRows(Table table) {
        return snapshot.sampler().estimatedRows(table, where.get(table.name()));
    }

    @Override
    public synchronized List<Boolean> accepts(Table table, List<Trial> trials) {
        return snapshot.sampler()
                .accepts(
                        table,
                        trials.stream()
                                .map(trial -> Map.entry(trial.column(), trial.rows()))
                                .toList());
    }

    @Override
    public synchronized Set<String> occurring(Table table, String column, Collection<String> values) {
        return snapshot.sampler().occurring(table, where.get(table.name()), column, values);
    }
}
