package dev.recordferry.masking.suggest;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class MariaDbSuggestionsTest extends SuggestionsContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }
}
