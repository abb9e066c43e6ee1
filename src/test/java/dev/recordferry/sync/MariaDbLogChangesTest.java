package dev.recordferry.sync;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbLogChangesTest extends ChangesContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(MariaDbServer.shared().newDatabase("follower"), Engine.MARIADB.target(folder), folder)
                .exporter("capture", "log");
    }
}
