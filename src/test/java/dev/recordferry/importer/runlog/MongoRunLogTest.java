package dev.recordferry.importer.runlog;

import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

class MongoRunLogTest extends RunLogContract {
    @Override
    protected Sync newSync(Path folder) {
        return MongoDb.standaloneSync(folder);
    }

    @Override
    protected void createItems(TestDatabase database) {}

    @Override
    protected void insert(TestDatabase database, int id) {
        ((MongoDb) database).insert("item", "{_id: " + id + ", n: " + id + "}");
    }

    @Override
    protected String alterItems() {
        source.run("{createIndexes: 'item', indexes: [{key: {n: 1}, name: 'by_n'}]}");
        return "item: changed constraints or indexes";
    }

    @Override
    protected List<String> ownTables() {
        return ((MongoDb) target)
                .database.listCollectionNames().into(new ArrayList<>()).stream()
                        .filter(name -> name.startsWith("recordferry"))
                        .toList();
    }
}
