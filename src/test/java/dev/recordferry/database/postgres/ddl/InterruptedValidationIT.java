package dev.recordferry.database.postgres.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An import that is stopped or killed while the server checks a foreign key leaves no statement running. */
@BulkRows(100)
class InterruptedValidationIT extends SyncTest {
    private static final String SESSIONS =
            "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'recordferry'";
    private static final String TABLES =
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^recordferry_(ledger|runs|failure)'";

    /** Makes the statements that contain some words last as long as the test holds a lock. */
    private static final String HOLD = """
            CREATE SCHEMA hold;
            CREATE FUNCTION hold.wait() RETURNS event_trigger LANGUAGE plpgsql AS
              $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1) WHERE strpos(current_query(), '%s') > 0; END $$;
            CREATE EVENT TRIGGER hold ON ddl_command_end EXECUTE FUNCTION hold.wait();
            SELECT pg_advisory_lock(1)""";

    @BeforeEach
    void export() {
        source.run("""
                CREATE TABLE teams (id int PRIMARY KEY);
                CREATE TABLE people (id int PRIMARY KEY, team int REFERENCES teams, coach int REFERENCES people);
                INSERT INTO teams SELECT generate_series(1, 200); INSERT INTO people SELECT id, id, id FROM teams""");
        sync.export();
    }

    @Test
    void aStoppedImportAbortsTheValidationAndDropsItsShadowTables() {
        interruptDuring("VALIDATE CONSTRAINT", running -> {
            // A process that has to give up waiting for its import prints neither.
            running.stop().says("The process was told to stop", "No row was changed");
            assertThat(target.rows(TABLES)).isEmpty();
        });
    }

    @Test
    void theServerEndsAKilledImportsValidation() {
        interruptDuring("VALIDATE CONSTRAINT", Jar::close);
    }

    @Test
    void theServerEndsAStatementOfAKilledImportsOwnTransaction() {
        interruptDuring("RENAME TO", Jar::close);
    }

    private void interruptDuring(String statement, Consumer<Jar> interrupt) {
        TestDatabase admin = ((PostgresServer.Database) target).asSuperuser();
        try (Sql holder = admin.open()) {
            holder.run(HOLD.formatted(statement));
            try (Jar running = sync.start(List.of("-D" + RowWriter.BULK_ROWS + "=100"), "import")) {
                await().atMost(Duration.ofMinutes(2))
                        .failFast(() ->
                                assertThat(running.alive()).as(running.output()).isTrue())
                        .until(() -> holder.exists(SESSIONS + " AND wait_event = 'advisory'"));
                interrupt.accept(running);
            }
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(holder.texts(SESSIONS)).isEmpty());
            holder.run("DROP SCHEMA hold CASCADE");
        }

        sync.ferryAndCompare();

        assertThat(target.rows(TABLES)).containsExactlyInAnyOrder("teams", "people");
        assertThat(target.rows("SELECT conname FROM pg_constraint WHERE contype = 'f' AND convalidated"))
                .containsExactlyInAnyOrder("people_team_fkey", "people_coach_fkey");
    }
}
