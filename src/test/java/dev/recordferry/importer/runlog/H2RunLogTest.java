package dev.recordferry.importer.runlog;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class H2RunLogTest extends RunLogContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Override
    protected Database open(DatabaseSettings settings) {
        return new H2Database(settings);
    }
}
