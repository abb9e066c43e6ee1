package dev.recordferry.exporter.plan;

import dev.recordferry.database.Sampler;
import dev.recordferry.database.Snapshot;
import dev.recordferry.masking.policy.SourceProbe;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Samples and queries the exported rows of one snapshot, for the masks. */
public final class SnapshotProbe implements SourceProbe {
    private static final Duration QUERY_TIME_LIMIT = Duration.ofSeconds(5);

    private final Snapshot snapshot;
    private final Map<TableName, String> where;
    private @Nullable Sampler sampler;

    public SnapshotProbe(Snapshot snapshot, Map<TableName, String> where) {
        this.snapshot = snapshot;
        this.where = where;
    }

    @Override
    public synchronized List<byte[]> sample(Table table) {
        return sampler().sample(table, where.get(table.name()));
    }

    @Override
    public LineReader rows(Table table) {
        return LineReader.concat(snapshot.slices(table, where.get(table.name())).stream()
                .map(Snapshot.Slice::rows)
                .toList());
    }

    @Override
    public synchronized long estimatedRows(Table table) {
        return sampler().estimatedRows(table, where.get(table.name()));
    }

    @Override
    public synchronized List<Boolean> accepts(Table table, List<Trial> trials) {
        var rowsByColumn = trials.stream().map(trial -> Map.entry(trial.column(), trial.rows()));
        return sampler().accepts(table, rowsByColumn.toList());
    }

    @Override
    public synchronized Set<String> occurring(Table table, String column, Collection<String> values) {
        return sampler().existingValues(table, where.get(table.name()), column, values);
    }

    private Sampler sampler() {
        if (sampler == null) {
            sampler = snapshot.sampler(QUERY_TIME_LIMIT);
        }
        return sampler;
    }
}
