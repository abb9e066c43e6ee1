package dev.recordferry.memory;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbSmallHeapIT extends SmallHeapContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Override
    String textType() {
        return "longtext";
    }

    @Override
    String binaryType() {
        return "longblob";
    }

    @Override
    String bytes(int count) {
        return "repeat('b', " + count + ")";
    }
}
