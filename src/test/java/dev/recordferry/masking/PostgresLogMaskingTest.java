package dev.recordferry.masking;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class PostgresLogMaskingTest extends MaskingContract {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }
}
