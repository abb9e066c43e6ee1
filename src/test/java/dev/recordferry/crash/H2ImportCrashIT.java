package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.CrashPoint;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class H2ImportCrashIT extends ImportCrashContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Override
    protected boolean loadsAside() {
        return false;
    }

    @Test
    void aFileOpensAgainThoughManyRowsWereUncommitted() {
        sync.ferry();
        bank.addArchive();
        sync.export();

        Aftermath.crash(sync, CrashPoint.AFTER_STAGING, "import");

        assertThat(target.rows("SELECT * FROM archive")).isEmpty();
        Aftermath.recovers(sync, bank);
    }
}
