package dev.recordferry.exporter.objects;

import dev.recordferry.capture.StateIndex;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.TableRun;
import java.util.Map;

/** Stops an export that would send a large object as deleted, although only the privilege to read it is gone. */
public record LargeObjectAccess(StateReader state, Scratch scratch) {
    public void require(Snapshot snapshot, Catalog exported, Map<TableName, TableRun> previous) {
        TableRun before = previous.get(VirtualTables.LARGE_OBJECTS);
        Table pages = exported.table(VirtualTables.LARGE_OBJECTS).orElse(null);
        if (before == null || pages == null) {
            return;
        }
        Layout keys = Layout.ofKeys(pages);
        try (StateIndex index = new StateIndex(
                scratch, state.entries(before.state()), before.state().entries())) {
            snapshot.requireLargeObjectsReadable(
                    key -> index.new Cursor().match(new Row(keys, key), 0) != StateIndex.Match.UNKNOWN);
        }
    }
}
