package dev.recordferry.memory;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class H2SmallHeapIT extends SmallHeapContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    /** An embedded H2 has its cache and write buffers in the same heap. */
    @Override
    int heapForLargestRows() {
        return 256;
    }

    @Override
    String textType() {
        return "clob";
    }

    @Override
    String binaryType() {
        return "blob";
    }

    @Override
    String bytes(int count) {
        return "stringtoutf8(repeat('b', " + count + "))";
    }
}
