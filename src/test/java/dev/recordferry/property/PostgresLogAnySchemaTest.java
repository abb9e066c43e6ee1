package dev.recordferry.property;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class PostgresLogAnySchemaTest extends PostgresAnySchemaTest {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }
}
