package dev.recordferry.exporter;

import dev.recordferry.capture.DeleteSearch;
import dev.recordferry.capture.RangeCounts;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.exporter.plan.VersionCapture;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The keys of a table of which only the written rows are read. */
record SourceKeys(
        Snapshot snapshot,
        VersionCapture versions,
        VersionCapture.Filtered filtered,
        TableMask mask,
        @Nullable String where,
        UnaryOperator<byte[]> maskKey,
        BytesRead bytes)
        implements DeleteSearch.Source {

    @Override
    public long rows() {
        return filtered.rows().getAsLong();
    }

    @Override
    public LineReader keys() {
        Table keysOnly = mask.table().withColumns(mask.table().keyColumns());
        return bytes.counting(Snapshot.Slice.concat(snapshot.slices(keysOnly, where)))
                .map(maskKey);
    }

    @Override
    public Optional<RangeCounts> ranges() {
        return filtered.ranges().get();
    }

    @Override
    public Optional<KeyHashes> hashes() {
        return versions.keyHashes(mask, bytes::counting);
    }
}
