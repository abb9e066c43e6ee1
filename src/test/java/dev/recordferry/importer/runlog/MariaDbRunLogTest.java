package dev.recordferry.importer.runlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDbRunLogTest extends RunLogContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Override
    protected List<String> ownTables() {
        return target.rows("SHOW TABLES LIKE 'recordferry%'");
    }

    @Test
    void statementsThatAreLeftAfterTheCommitNeedAttention() {
        sync.ferry();
        target.run("""
                CREATE TABLE IF NOT EXISTS recordferry_unfinished (importer varchar(200), step int, statement longtext, running boolean);
                INSERT INTO recordferry_unfinished VALUES ('primary', 0, 'CREATE INDEX late ON item (id)', FALSE)""");
        assertThat(runLog().active().interrupted(Instant.now().plusSeconds(600)))
                .isTrue();
        sync.importRuns();
        assertThat(runLog().active()).isNull();

        source.run("CREATE TABLE part (id int PRIMARY KEY, item int, FOREIGN KEY (item) REFERENCES item (id))");
        source.run("INSERT INTO part SELECT seq, 1 FROM seq_1_to_30000");
        sync.export();
        target.run(
                "CREATE TRIGGER spoil BEFORE INSERT ON recordferry_unfinished FOR EACH ROW SET NEW.statement = 'nonsense'");
        sync.command("import").failed(1, "The rows are committed");
        sync.command("status").failed(1, "at run 2", "a statement that must follow them failed");
    }
}
