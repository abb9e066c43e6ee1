package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Target;
import dev.recordferry.database.postgres.PostgresDatabase;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresSharedTargetTest extends SqlSharedTargetContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.POSTGRES, folder);
    }

    @Override
    protected Database open(DatabaseSettings settings) {
        return new PostgresDatabase(settings);
    }

    @Override
    protected String holder() {
        return "(user " + target.user() + ", host 127.0.0.1, connected since ";
    }

    @Override
    protected Sql connectApplication() {
        return ((PostgresServer.Database) target).asSuperuser().open();
    }

    /** The session whose timer runs out first is the one that ends, and the import's must still be running. */
    @Override
    protected void outrank(Sql application) {
        application.run("SET deadlock_timeout = '1min'");
        try (Sql admin = connectApplication()) {
            admin.run("ALTER DATABASE " + Sql.quote(target.value("SELECT current_database()"))
                    + " SET deadlock_timeout = '4s'");
        }
    }

    @Test
    void aProcessOfTheFirstReleaseAndAnUpgradedOneExcludeEachOther() {
        String key = "(1181905529, " + ("primary".hashCode() | 1) + ")";
        CompletableFuture<Result> waiting;
        try (Sql released = target.open()) {
            try (Target upgraded = database().target("primary", line -> {})) {
                assertThat(upgraded.ledger().read().entry()).isEmpty();
                assertThat(released.number("SELECT pg_try_advisory_lock" + key + "::int"))
                        .isZero();
            }
            released.run("SELECT pg_advisory_lock" + key);
            waiting = startUntil("held by session " + released.number("SELECT pg_backend_pid()"), "import");
        }
        waiting.join().succeeded();
    }

    @Test
    void deadlocksWithoutEndFailTheImportAsWhatTheyAre() {
        sync.importRuns();
        target.run("""
                CREATE FUNCTION deadlock() RETURNS boolean LANGUAGE plpgsql
                AS $$ BEGIN RAISE deadlock_detected USING MESSAGE = 'deadlock detected'; END $$;
                ALTER TABLE a ADD CHECK (deadlock()) NOT VALID""");
        insert("a", 2);
        sync.export();

        Result failed = sync.refuses("import", "attempt 6 of 6", "deadlock detected", "No row was changed");

        assertThat(failed.output()).doesNotContain("do not fit");
    }
}
