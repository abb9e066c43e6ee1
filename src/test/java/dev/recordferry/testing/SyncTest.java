package dev.recordferry.testing;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a fresh {@link Sync}. */
public abstract class SyncTest {
    protected Sync sync;
    protected TestDatabase source;
    protected TestDatabase target;

    protected Sync newSync(Path folder) {
        return new Sync(Engine.POSTGRES, folder);
    }

    @BeforeEach
    final void openDatabases(@TempDir Path folder) {
        sync = newSync(folder);
        source = sync.source;
        target = sync.target;
    }

    @AfterEach
    final void dropDatabases() {
        if (sync != null) {
            sync.close();
        }
    }

    /** A {@code VALUES} list of the rows that a pattern makes of the numbers from one up, such as {@code (%d, 'a')}. */
    protected static String values(int count, String pattern) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(n -> pattern.replace("%d", Integer.toString(n)))
                .collect(joining(", ", "VALUES ", ""));
    }
}
