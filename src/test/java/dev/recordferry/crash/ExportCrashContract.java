package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An exporter that dies at any durable step has published a whole run or none. */
abstract class ExportCrashContract extends SyncTest {
    private Bank bank;

    @BeforeEach
    void openBank() {
        bank = new Bank(source, 1);
        sync.exporter("batchSize", 5);
    }

    @ParameterizedTest
    @CsvSource({"AFTER_DATA_FILE, false", "AFTER_STATE, false", "AFTER_MANIFEST, true", "AFTER_HEARTBEAT, true"})
    void aLaterRunIsWholeOrAbsent(CrashPoint point, boolean published) {
        sync.ferry();
        Map<String, List<String>> before = source.content();
        bank.trade();

        Aftermath.crash(sync, point, "export");

        sync.importRuns();
        assertThat(target.content()).isEqualTo(published ? source.content() : before);
        Aftermath.recovers(sync, bank);
    }

    @Test
    void aFirstRunWithoutItsManifestIsNoRun() {
        Aftermath.crash(sync, CrashPoint.AFTER_STATE, "export");

        sync.importRuns().says("Nothing to import");
        assertThat(Aftermath.strayFiles(sync.prefix())).isNotEmpty();
        Aftermath.nextProcessTidiesUp(sync, "export");
        Aftermath.recovers(sync, bank);
    }

    @Test
    void aFirstRunWithoutAHeartbeatIsFound() {
        Aftermath.crash(sync, CrashPoint.AFTER_MANIFEST, "export");

        sync.importRuns();
        sync.assertSame();
        Aftermath.recovers(sync, bank);
    }

    @Test
    void retentionThatStopsHalfWayLeavesWholeRuns() {
        for (int run = 1; run <= 2; run++) {
            sync.ferry();
            bank.trade();
        }
        sync.exporter("dataRetentionHours", 0);

        Aftermath.crash(sync, CrashPoint.DURING_RETENTION, "export");

        assertThat(Aftermath.manifests(sync.prefix())).hasSize(2);
        sync.importRuns();
        sync.assertSame();
        Aftermath.recovers(sync, bank);
        assertThat(Aftermath.manifests(sync.prefix())).hasSize(1);
    }
}
