package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.Target;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresSharedTargetTest extends SqlSharedTargetContract {
    @Override
    protected String holder() {
        return "(user " + target.user() + ", host 127.0.0.1, connected since ";
    }

    @Override
    protected Sql connectApplication() {
        return ((PostgresServer.Database) target).asSuperuser().open();
    }

    @Override
    protected void outrank(Sql application) {
        application.run("SET deadlock_timeout = '1min'");
    }

    /** A session looks for a deadlock only once, early in its wait. So a third one makes the import the last to wait. */
    @Override
    protected CompletableFuture<Result> deadlockWithAnImport(Sql application) {
        String blocked = "SELECT cardinality(pg_blocking_pids(" + application.number("SELECT pg_backend_pid()") + "))";
        application.run("UPDATE item SET n = 9 WHERE id = 6");
        CompletableFuture<Result> importing;
        CompletableFuture<Long> update;
        try (Sql gate = target.open()) {
            gate.run("BEGIN; SELECT FROM item WHERE id = 5 FOR UPDATE");
            importing = startUntil(ROW_WAIT, "import");
            update = inBackground(() -> application.run("UPDATE item SET n = 9 WHERE id = 4"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> target.value(blocked).equals("1"));
        }
        update.join();
        return importing;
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
