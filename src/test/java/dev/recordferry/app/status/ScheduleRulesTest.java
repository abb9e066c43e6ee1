package dev.recordferry.app.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.app.Ferry;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunLog;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleRulesTest {
    @TempDir
    Path folder;

    private Optional<Instant> missed(String cron, String zone, RunLog log, Instant now) {
        Map<String, String> values = Map.of(
                "recordferry.databases.db.url", "jdbc:postgresql://127.0.0.1:1/none",
                "recordferry.storages.s.url", "bucket",
                "recordferry.exporters.e.database", "db",
                "recordferry.exporters.e.storage", "s",
                "recordferry.exporters.e.pathPrefix", "p",
                "recordferry.exporters.e.cron", cron,
                "recordferry.exporters.e.timeZone", zone);
        try (Ferry ferry = new Ferry(SettingsFile.of(folder, values), title -> line -> {})) {
            return ScheduleRules.missed(ferry.exporters("e").get(0), log.lastAttempt(), log, now);
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            within the grace    | 0 0 4 * * ?  | UTC           | 2026-06-01T04:00:05Z | | 2026-06-02T04:00:59Z |
            past the grace      | 0 0 4 * * ?  | UTC           | 2026-06-01T04:00:05Z | | 2026-06-02T04:01:01Z | 2026-06-02T04:00:00Z
            in its time zone    | 0 0 4 * * ?  | Asia/Tokyo    | 2026-06-01T04:00:05Z | | 2026-06-01T20:00:00Z | 2026-06-01T19:00:00Z
            each second         | * * * * * ?  | UTC           | 2026-06-01T04:00:05Z | | 2026-06-01T04:00:50Z |
            over a weekend      | 0 4 * * 1-5  | UTC           | 2026-06-05T04:00:05Z | | 2026-06-08T03:00:00Z |
            a day of 25 hours   | 0 0 4 * * ?  | Europe/Berlin | 2026-10-24T02:00:05Z | | 2026-10-25T02:59:00Z |
            a skipped hour      | 0 30 2 * * ? | Europe/Berlin | 2026-03-28T01:30:05Z | | 2026-03-29T12:00:00Z |
            the day after that  | 0 30 2 * * ? | Europe/Berlin | 2026-03-28T01:30:05Z | | 2026-03-30T12:00:00Z | 2026-03-30T00:30:00Z
            a cron that is over | 0 0 4 * * ? 2026,2099 | UTC  | 2099-12-31T04:00:05Z | | 2100-06-01T00:00:00Z |
            now more often      | 0 0 * * * ?  | UTC           | 2026-06-01T04:00:05Z | 2026-06-02T04:00:00Z | 2026-06-01T12:30:00Z |
            now less often      | 0 0 4 * * ?  | UTC           | 2026-06-01T05:00:05Z | 2026-06-01T06:00:00Z | 2026-06-01T12:30:00Z |
            missed by both      | 0 0 * * * ?  | UTC           | 2026-06-01T04:00:05Z | 2026-06-02T04:00:00Z | 2026-06-02T04:30:00Z | 2026-06-02T04:00:00Z
            """)
    void aRunIsMissedOnlyIfTheSchedulerShouldHaveStartedIt(
            String name, String cron, String zone, Instant last, Instant recordedDue, Instant now, Instant missed) {
        RunLog log = new RunLog(List.of(), null, null, last, recordedDue);
        assertThat(missed(cron, zone, log, now)).isEqualTo(Optional.ofNullable(missed));
    }

    @Test
    void aRunUnderWayIsNotMissedHoweverLongItTakes() {
        Instant last = Instant.parse("2026-06-01T04:00:00Z");
        Instant now = Instant.parse("2026-06-03T04:00:00Z");
        RunLog log = new RunLog(List.of(), new ActiveRun(last, "Reading", 0, 0, "", "", now), null, last, last);
        assertThat(missed("* * * * * ?", "UTC", log, now)).isEmpty();
        assertThat(ScheduleRules.missed(log, now)).isEmpty();
    }
}
