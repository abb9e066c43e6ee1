package dev.recordferry.crash;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class H2ImportCrashIT extends ImportCrashContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Override
    protected boolean loadsAside() {
        return false;
    }
}
