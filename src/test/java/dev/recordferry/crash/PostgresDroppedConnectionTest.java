package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The server ends RecordFerry's sessions while a lock holds them in the middle of their work. */
class PostgresDroppedConnectionTest extends SyncTest {
    private static final String GATE = "SELECT pg_advisory_lock(1)";

    private Bank bank;

    @BeforeEach
    void openBank() {
        bank = new Bank(source, 5);
    }

    @Test
    void rowsThatAnExportDidNotReachAreNotTakenForDeleted() {
        bank.addArchive();
        sync.exporter("tables.archive.where", "id <> 40000 OR pg_advisory_xact_lock_shared(1)::text = ''");
        sync.ferry();
        bank.trade();

        dropConnections(source, GATE, "export").failed(1, "connection to", "was lost", "again");

        sync.importRuns().says("Up to date at run 1");
        Aftermath.recovers(sync, bank);
    }

    @Test
    void anImportChangesNothingAndStatusTellsOfIt() {
        sync.ferry();
        Map<String, List<String>> before = target.content();
        bank.trade();
        sync.export();

        dropConnections(target, "SELECT * FROM account FOR UPDATE", "import")
                .failed(1, "connection to", "was lost", "again", "No row was changed");

        assertThat(target.content()).isEqualTo(before);
        sync.command("status").says("was lost");
        Aftermath.recovers(sync, bank);
    }

    @Test
    void aTableThatWasBeingLoadedAsideNeverShows() {
        bank.addArchive();
        sync.export();
        HeldUp.superuser(target).run("""
                CREATE FUNCTION gate() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
                  PERFORM pg_advisory_xact_lock_shared(1) WHERE current_query() LIKE '%recordferry_load%PRIMARY KEY%';
                END $$;
                CREATE EVENT TRIGGER gate ON ddl_command_start EXECUTE FUNCTION gate()""");

        dropConnections(target, GATE, "import").failed(1, "connection to", "was lost", "again", "No row was changed");

        assertThat(target.content()).isEmpty();
        Aftermath.recovers(sync, bank);
    }

    private Result dropConnections(TestDatabase database, String lock, String command) {
        return HeldUp.command(
                sync,
                database,
                lock,
                command,
                () -> HeldUp.superuser(database).rows("SELECT pg_terminate_backend(pid, 10000)" + HeldUp.SESSIONS));
    }
}
