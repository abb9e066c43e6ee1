package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresRivalsTest extends RivalsContract {
    @Test
    void aRunThatExpiresBetweenItsManifestAndItsFilesIsReportedAsExpired() {
        sync.exporter("dataRetentionHours", 0).ferry();
        Map<String, List<String>> before = target.content();
        source.run("ALTER TABLE account ADD COLUMN note int DEFAULT 1");
        sync.export();

        Result result = HeldUp.command(sync, target, "SELECT * FROM account", "import", () -> {
            source.run("UPDATE account SET note = 2");
            sync.export().says("Removed 1 expired run");
        });

        result.failed(1, "expired", "--resync", "No row was changed");
        assertThat(target.content()).isEqualTo(before);
        sync.importRuns("--resync");
        sync.assertSame();
    }
}
