package dev.recordferry.database.h2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A target file that only the first import may create. */
class H2AbsentTargetTest {
    @TempDir
    Path folder;

    @Test
    void onlyAnImportCreatesTheFile() {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
            sync.set("databases.target.url", "jdbc:h2:" + folder.resolve("new/copy") + ";DATABASE_TO_LOWER=TRUE");

            sync.command("check").succeeded();
            sync.export();
            sync.command("check").succeeded().says("will be created");
            sync.importRuns("--dry-run");
            sync.command("verify").failed(1, "no run yet");
            assertThat(folder.resolve("new")).doesNotExist();

            sync.importRuns();
            assertThat(folder.resolve("new/copy.mv.db")).exists();
            sync.command("verify").succeeded();
        }
    }

    @Test
    void checkFailsIfTheFileCannotBeCreated() {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("CREATE TABLE t (id int PRIMARY KEY)");
            sync.set(
                    "databases.target.url", "jdbc:h2:" + sync.write("plain", "").resolve("copy"));

            sync.command("check").failed(1, "Cannot open the database target");
        }
    }
}
