package dev.recordferry.database.postgres.log;

import dev.recordferry.database.postgres.PostgresValuesTest;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class PostgresLogValuesTest extends PostgresValuesTest {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }
}
