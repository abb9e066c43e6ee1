package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A user's steps after an export's or an import's commit run only when there was one. */
class StepsAfterCommitTest extends SyncTest {
    private static final String VISIT = """

                      - setBody: {constant: "INSERT INTO recordferry_visits VALUES (1)"}
                      - to: jdbc:target
            """;

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @BeforeEach
    void createTables() {
        sync.both("CREATE TABLE item (id int PRIMARY KEY)");
        source.run("INSERT INTO item VALUES (1)");
        target.run("CREATE TABLE recordferry_visits (n int)");
    }

    @Test
    void anExportRunsThemOnlyAfterPublishing() {
        sync.editRoute("export.yaml", "method: publishManifest}", "method: publishManifest}" + VISIT);
        sync.export("--dry-run");
        assertThat(visits()).isEqualTo("0");

        sync.export();
        assertThat(visits()).isEqualTo("1");

        sync.editRoute("export-filter.yaml", "- log: {", "- stop: {}\n          - log: {");
        sync.command("export", "--full").failed(1);
        assertThat(visits()).isEqualTo("1");
    }

    @Test
    void anImportRunsThemOnlyAfterCommitting() {
        sync.editRoute("import.yaml", "method: commitWithLedger}", "method: commitWithLedger}" + VISIT);
        sync.export();
        sync.importRuns("--dry-run").says("Nothing was changed");
        assertThat(visits()).isEqualTo("0");

        sync.importRuns();
        sync.importRuns("--dry-run").says("Up to date");
        assertThat(visits()).isEqualTo("1");

        target.run("ALTER TABLE recordferry_ledger ADD CHECK (run < 2)");
        source.run("INSERT INTO item VALUES (2)");
        sync.export();
        sync.refuses("import", "No row was changed");
        assertThat(visits()).isEqualTo("1");
    }

    private String visits() {
        return target.value("SELECT count(*) FROM recordferry_visits");
    }
}
