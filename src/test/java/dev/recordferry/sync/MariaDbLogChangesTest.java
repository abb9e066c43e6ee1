package dev.recordferry.sync;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbLogChangesTest extends ChangesContract {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.mariaDb(folder);
    }
}
