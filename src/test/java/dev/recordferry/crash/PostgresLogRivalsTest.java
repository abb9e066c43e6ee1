package dev.recordferry.crash;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class PostgresLogRivalsTest extends RivalsContract {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }
}
