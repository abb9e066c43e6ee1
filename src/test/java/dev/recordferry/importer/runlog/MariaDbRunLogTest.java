package dev.recordferry.importer.runlog;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.mysql.MySqlDatabase;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;

class MariaDbRunLogTest extends RunLogContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Override
    protected Database open(DatabaseSettings settings) {
        return new MySqlDatabase(settings);
    }

    @Override
    protected List<String> ownTables() {
        return target.rows("SHOW TABLES LIKE 'recordferry%'");
    }
}
