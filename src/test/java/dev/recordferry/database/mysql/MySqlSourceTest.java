package dev.recordferry.database.mysql;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Database;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A test of the source side, on MariaDB. */
public abstract class MySqlSourceTest extends SyncTest {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB.source(folder), Engine.H2.target(folder), folder);
    }

    public Database database() {
        return source.asProductDatabase("source");
    }

    public Snapshot snapshot() {
        return database().snapshot(MySqlSourceTest::all);
    }

    public static Set<TableName> all(List<TableListing> tables) {
        return tables.stream().map(TableListing::name).collect(toSet());
    }

    public static Table table(Snapshot snapshot, String name) {
        return snapshot.catalog().table(new TableName("", name)).orElseThrow();
    }

    /** Each row as its values joined by {@code |}. */
    public static List<String> rows(Snapshot snapshot, String table) {
        return texts(snapshot.slices(table(snapshot, table), null).get(0).rows().get());
    }

    public static List<String> texts(LineReader lines) {
        List<String> rows = new ArrayList<>();
        lines.forEach(line -> rows.add(String.join("|", Lines.split(line))));
        return rows;
    }
}
