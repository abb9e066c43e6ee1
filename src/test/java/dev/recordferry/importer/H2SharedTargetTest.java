package dev.recordferry.importer;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class H2SharedTargetTest extends SqlSharedTargetContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    /** H2 ends the younger transaction. */
    @Override
    protected void outrank(Sql application) {
        application.run("SET LOCK_TIMEOUT 60000");
    }
}
