package dev.recordferry.memory;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class PostgresSmallHeapIT extends SmallHeapContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.POSTGRES, folder);
    }

    @Override
    String textType() {
        return "text";
    }

    @Override
    String binaryType() {
        return "bytea";
    }

    @Override
    String bytes(int count) {
        return "convert_to(repeat('b', " + count + "), 'UTF8')";
    }
}
