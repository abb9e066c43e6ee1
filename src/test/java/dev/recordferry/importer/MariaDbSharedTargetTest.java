package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MariaDbSharedTargetTest extends SqlSharedTargetContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    /** InnoDB ends the transaction that has written less. */
    @Override
    protected void outrank(Sql application) {
        application.run("INSERT INTO a SELECT seq FROM seq_100_to_5000; DELETE FROM a WHERE id >= 100");
    }

    @Test
    void onlyAnImportRunsTheStatementsThatACrashLeft() {
        source.run("CREATE TABLE c (a int, FOREIGN KEY (a) REFERENCES a (id))");
        sync.ferry();
        target.run("INSERT INTO recordferry_unfinished VALUES ('primary', 0, 'CREATE TABLE shown (n int)', FALSE)");

        sync.importRuns("--dry-run").says("was interrupted", "Nothing was changed");
        sync.command("check", "primary").failed(1, "was interrupted");
        sync.command("verify").failed(1, "was interrupted");
        assertThat(target.rows("SHOW TABLES")).doesNotContain("shown");

        sync.importRuns();
        assertThat(target.rows("SHOW TABLES")).contains("shown");
    }
}
