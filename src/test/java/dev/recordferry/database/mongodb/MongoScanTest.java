package dev.recordferry.database.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.RenameCollectionOptions;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.TableName;
import dev.recordferry.testing.MongoDb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MongoScanTest extends CollectionsContract {
    private Snapshot snapshot() {
        return from.asProductDatabase("source").snapshot(all -> Set.of(new TableName("", "c")));
    }

    @Test
    void aScanGivesEachDocumentOnceWhateverMovesMeanwhile() {
        String filler = "x".repeat(400_000);
        from.run(uniqueIndex("c", "n"));
        IntStream.rangeClosed(1, 10)
                .forEach(n -> from.insert("c", "{_id: %d, n: %1$d, filler: '%s'}".formatted(n, filler)));
        try (Snapshot snapshot = snapshot()) {
            LineReader lines = snapshot.slices(snapshot.catalog().tables().get(0), "{n: {$gte: 0}}")
                    .get(0)
                    .rows()
                    .get();
            List<String> keys =
                    new ArrayList<>(List.of(Lines.split(lines.next()).get(0)));
            from.delete("c", "{_id: 1}");
            from.insert("c", "{_id: 1, n: 99}");
            from.set("c", 10, "{n: 0}");
            lines.forEach(line -> keys.add(Lines.split(line).get(0)));

            assertThat(keys).containsExactly("1", "2", "3", "4", "5", "6", "7", "8", "9", "10");

            LineReader again = snapshot.slices(snapshot.catalog().tables().get(0), null)
                    .get(0)
                    .rows()
                    .get();
            assertThat(again.next()).isNotNull();
            from.insert("next", "{_id: 1}");
            from.collection("next")
                    .renameCollection(
                            new MongoNamespace(from.database.getName(), "c"),
                            new RenameCollectionOptions().dropTarget(true));
            assertThatThrownBy(() -> again.forEach(line -> {})).isInstanceOf(SnapshotLostException.class);
            assertThatThrownBy(snapshot::verifyConsistent)
                    .isInstanceOf(SnapshotLostException.class)
                    .hasMessageContaining("c was dropped or renamed");
        }
    }

    @Test
    void whatMakesNoSenseForACollectionIsRefused() {
        from.insert("c", "{_id: 1}");
        from.run("{create: 'seen', viewOn: 'c', pipeline: []}");
        from.run("{create: 'ticks', timeseries: {timeField: 'at'}}");
        sync.command("export").failed(1, "time-series", "Add ticks to excludedTypes");
        sync.exporter("excludedTypes", "ticks").exporter("tables.c.key", "document");
        sync.command("export").failed(2, "always _id");
        sync.exporter("tables.c.key", null);
        for (String where : List.of("n > 1", "{n: {$bigger: 1}}", "{n: 1} {m: 2}")) {
            sync.exporter("tables.c.where", where).command("export").failed(2, "query document");
        }
        sync.exporter("tables.c.where", null).export();
        sync.importer("tables.c.columns.price", "cost").command("import").failed(1, "stores each document as it is");

        sync.importer("tables.c.columns.price", null).importRuns();
        assertThat(to.readers()).containsOnlyKeys("c");
    }

    @Test
    void aStandaloneServerIsScannedAndToldFromOthers() {
        to.insert("c", "{_id: 1}");
        sync.exporter("database", "target").importer("database", "source");
        sync.exporter("capture", "log").command("export").failed(1, "not a replica set", "capture=scan");
        sync.exporter("capture", "scan").ferryAndCompare();

        sync.database("target", new MongoDb(from.server, to.database));
        sync.command("export").failed(1, "is not the one that run 1 was taken from");
    }
}
