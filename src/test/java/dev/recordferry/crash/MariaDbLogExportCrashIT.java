package dev.recordferry.crash;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbLogExportCrashIT extends ExportCrashContract {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.mariaDb(folder);
    }
}
