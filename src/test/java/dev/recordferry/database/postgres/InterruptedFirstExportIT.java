package dev.recordferry.database.postgres;

import static dev.recordferry.database.postgres.log.PostgresLogSafetyTest.LEFT;
import static dev.recordferry.database.postgres.log.PostgresLogSafetyTest.SLOTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A first export with log capture leaves no replication slot when its process is stopped or killed. */
class InterruptedFirstExportIT extends SyncTest {
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }

    @BeforeEach
    void rows() {
        source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
    }

    @Test
    void aFirstExportThatIsStoppedWhileItWaitsForItsSlotLeavesNothing() {
        try (Sql open = source.open()) {
            open.run("BEGIN; SELECT pg_current_xact_id()");
            try (Jar export = sync.start(List.of(), "export")) {
                await().atMost(Duration.ofMinutes(2))
                        .until(() -> !source.rows(SLOTS).isEmpty());
                export.stop();
            }
            await().atMost(Duration.ofMinutes(1)).until(() -> source.rows(LEFT).isEmpty());
        }
        sync.ferryAndCompare();
    }

    @Test
    void aFirstExportThatIsKilledLeavesNoSlot() {
        try (Jar export = sync.start(List.of("-Drecordferry.crashAt=AFTER_STATE"), "export")) {
            export.await().failed(137);
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> source.rows(SLOTS).isEmpty());

        sync.export("--release").says("Released");
        assertThat(source.rows(LEFT)).isEmpty();
    }
}
