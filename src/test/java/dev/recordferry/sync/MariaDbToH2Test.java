package dev.recordferry.sync;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbToH2Test extends FromMariaDb {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB.source(folder), Engine.H2.target(folder), folder);
    }
}
