package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the bucket keeps of a table that was exported, and is then excluded. */
class ExcludedLaterTest {
    @Test
    void onlyItsNameOutlastsItsRunsForImportersThatAreBehindAndARestartRemovesThat(@TempDir Path folder) {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("""
                    CREATE TABLE person (id int PRIMARY KEY);
                    CREATE TABLE payroll (id int PRIMARY KEY, person int REFERENCES person, bonus varchar(9));
                    INSERT INTO person VALUES (1), (2); INSERT INTO payroll VALUES (1, 1, 'canary')""");
            sync.exporter("dataRetentionHours", 0).importer("tables.payroll.keep", "id > 100");
            sync.ferry();

            sync.source.run("DELETE FROM payroll; DELETE FROM person WHERE id = 1");
            sync.exporter("excludedTypes", "payroll").export();
            sync.export("--full");
            assertThat(bucket(sync)).contains("payroll").doesNotContain("bonus", "canary");

            sync.importRuns("--resync");
            assertThat(sync.target.rows("SELECT id FROM person")).containsExactly("2");
            assertThat(sync.target.rows("SELECT bonus FROM payroll")).containsExactly("canary");

            sync.importer("includedTypes", "persn").command("import").failed(2, "It sends person.");

            sync.export("--restart");
            assertThat(bucket(sync)).doesNotContain("payroll");
        }
    }

    private static String bucket(Sync sync) {
        return String.join("\n", sync.files().stream().map(Sync::text).toList());
    }
}
