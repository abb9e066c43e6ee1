package dev.recordferry.masking.suggest;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;

class H2SuggestionsTest extends SuggestionsContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }
}
