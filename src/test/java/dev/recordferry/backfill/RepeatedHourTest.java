package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a zone whose clocks go back from +02:00 to +01:00 on 2026-10-25 at 01:00 UTC. */
class RepeatedHourTest {
    private Workplace place;
    private TestDatabase database;

    @BeforeAll
    static void defineZone() {
        try (TestDatabase any = MariaDbServer.shared().newDatabase("reader")) {
            any.run("""
                    INSERT INTO mysql.time_zone VALUES (9001, 'N');
                    INSERT INTO mysql.time_zone_name VALUES ('Seasons', 9001);
                    INSERT INTO mysql.time_zone_transition_type VALUES (9001, 0, 3600, 0, 'W'), (9001, 1, 7200, 1, 'S');
                    INSERT INTO mysql.time_zone_transition VALUES (9001, 1774746000, 1), (9001, 1792890000, 0)""");
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        database = Engine.MARIADB.target(folder);
        place = new Workplace(database, folder);
        database.run("""
                CREATE TABLE event (at timestamp(3) NOT NULL DEFAULT '2000-01-01', copy timestamp(3) NULL,
                  local datetime(3), zone text, n int DEFAULT 0);
                INSERT INTO event (at) VALUES ('2026-10-24 23:30'), ('2026-10-25 00:10'), ('2026-10-25 00:30:00.5'),
                  ('2026-10-25 00:50'), ('2026-10-25 01:10'), ('2026-10-25 01:30:00.5')""");
        place.task(
                "SELECT at, UNIX_TIMESTAMP(at) AS epoch FROM event",
                "UPDATE event SET copy = :at, local = :at, zone = @@time_zone, n = n + 1 WHERE UNIX_TIMESTAMP(at) = :epoch",
                "key: at",
                "batchSize: 1",
                "cursorThreshold: 1");
    }

    @AfterEach
    void close() {
        place.close();
    }

    private Result run() {
        String url = database.url() + (database.url().contains("?") ? "&" : "?");
        return place.run("--set=databases.shop.url=" + url + "sessionVariables=time_zone='Seasons'");
    }

    private boolean mariaDb() {
        return database.value("SELECT VERSION()").contains("MariaDB");
    }

    private void backfill() {
        assumeTrue(mariaDb(), "MySQL refuses these values");
        run().succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"key: at", ""})
    void aComparisonFindsItsOwnRowOrOnMySqlIsRefused(String key) {
        place.task("SELECT at FROM event", "UPDATE event SET n = n + 1 WHERE at = :at", key);
        if (mariaDb()) {
            run().succeeded();
        } else {
            run().failed(1, "MySQL cannot tell two instants apart");
        }
        assertThat(database.rows("SELECT DISTINCT n FROM event")).containsExactly(mariaDb() ? "1" : "0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachInstantIsBoundAndResumedAsItself(boolean indexed) {
        if (indexed) {
            database.run("ALTER TABLE event ADD PRIMARY KEY (at)");
        }
        backfill();
        database.run("INSERT INTO event (at) VALUES ('2026-10-25 01:40'), ('2026-10-25 02:00')");
        backfill();

        assertThat(database.rows("SELECT DISTINCT copy = at, zone, n FROM event"))
                .containsExactly("1|Seasons|1");
        assertThat(database.rows("SELECT DATE_FORMAT(local, '%H:%i') FROM event ORDER BY at"))
                .containsExactly("01:30", "02:10", "02:30", "02:50", "02:10", "02:30", "02:40", "03:00");
    }

    @Test
    void aPositionThatWasSavedAsLocalTimeResumes() {
        database.run("RENAME TABLE event TO later; CREATE TABLE event AS SELECT * FROM later ORDER BY at LIMIT 1");
        backfill();
        assertThat(database.rows("SELECT * FROM recordferry_backfill").get(0))
                .contains("text:2026-10-25 01:30:00.000\"");
        database.run("INSERT INTO event SELECT * FROM later WHERE at >= '2026-10-25'");
        backfill();

        assertThat(database.rows("SELECT n, COUNT(*) FROM event GROUP BY n")).containsExactly("1|6");
    }
}
