package dev.recordferry.importer.runlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class PostgresRunLogTest extends RunLogContract {
    @Test
    void aFirstImportThatWaitsInItsTransactionShowsItsPhase() {
        createItems(target);
        sync.export();
        CompletableFuture<Result> importing;
        try (Sql application = target.open()) {
            application.run("BEGIN; LOCK item IN SHARE MODE");
            importing = inBackground("import");
            awaitWait("Waiting for another session's lock");
            assertThat(runLog().active().phase()).isIn("Preparing the tables", "Loading", "Applying the rows");
        }
        importing.join().succeeded();
        assertThat(runLog().active()).isNull();
    }

    @Test
    void aFirstImportThatCannotReadTheBucketIsRecordedInADatabaseWithoutTables() throws IOException {
        sync.write("bucket/shop/runs/0000000001.json", "{");
        sync.command("import").failed(1, "damaged");
        assertThat(runLog().failure().safeProblems()).contains("damaged");

        FileUtils.deleteDirectory(sync.prefix().toFile());
        sync.importRuns().says("There is no run at");
        assertThat(runLog().failure()).isNull();
        sync.ferryAndCompare();
    }

    @Test
    void aUserWhoMayNotCreateTablesImportsAsBeforeAndStatusStaysTrue() {
        PostgresServer.Database admin = ((PostgresServer.Database) target).asSuperuser();
        String revoke =
                "ALTER SCHEMA public OWNER TO CURRENT_USER; REVOKE CREATE ON SCHEMA public FROM " + target.user();
        admin.run(revoke);
        sync.export();
        sync.command("import").failed(1, "GRANT CREATE");
        sync.command("status").failed(1, "GRANT CREATE");

        admin.run("GRANT CREATE ON SCHEMA public TO " + target.user());
        sync.importRuns();
        admin.run("DROP TABLE recordferry_runs; ALTER TABLE item ADD CONSTRAINT small CHECK (id < 2); " + revoke);
        insert(source, 2);
        sync.export();
        sync.command("import").failed(1, "small");
        assertThat(runLog().failure().result()).isEqualTo(RunEntry.Result.FAILED);

        admin.run("ALTER TABLE item DROP CONSTRAINT small");
        sync.importRuns().says("Imported run 2", "could not be recorded", "GRANT CREATE");
        assertThat(runLog().failure()).isNull();
        assertThat(runLog().entries())
                .map(RunEntry::summary)
                .containsExactly("Imported run 2. Its rows were not recorded.");
    }

    @Test
    void aBucketThatWasRolledBackAndWrittenAgainNeedsAttention() throws IOException {
        File backup = sync.folder.resolve("backup").toFile();
        sync.export();
        FileUtils.copyDirectory(sync.prefix().toFile(), backup);
        insert(source, 2);
        sync.ferry();
        FileUtils.deleteDirectory(sync.prefix().toFile());
        FileUtils.moveDirectory(backup, sync.prefix().toFile());

        for (int run = 2; run <= 3; run++) {
            insert(source, run + 1);
            sync.export().says("run " + run);
            sync.command("status").failed(1, "no longer holds the run 2", "import --resync");
        }
        sync.importRuns("--resync");
        sync.command("status").succeeded();
    }

    @Test
    void anIdleImportStoresWhenTheNextIsDue() {
        sync.importer("cron", "0 0 2 1 1 ? 2090").ferry();
        assertThat(runLog().nextDue()).isAfter("2089-12-30T00:00:00Z");

        sync.importer("cron", "0 0 2 1 1 ? 2091").importRuns().says("Up to date");
        assertThat(runLog().nextDue()).isAfter("2090-12-30T00:00:00Z");
        assertThat(runLog().entries()).hasSize(1);
    }

    @Test
    void theStoredSampleOpensAndItsInterruptedImportBecomesAnEntry() {
        target.run(Sync.text(Path.of("src/test/resources/importer-runs-1/target.sql")));
        RunLog sample = runLog();
        assertThat(sample.active().interrupted(Instant.now())).isTrue();
        assertThat(sample.nextDue()).isEqualTo("2026-03-04T02:00:00Z");
        assertThat(sample.entries()).extracting(RunEntry::count).containsExactly(1, 3, 1);
        RunEntry done = sample.entries().get(0);
        assertThat(done.took()).isEqualTo(Duration.ofMillis(1500));
        assertThat(done.rows()).isEqualTo(12);
        assertThat(done.definitions()).containsExactly("item: new column note");
        assertThat(sample.entries().get(1).safeProblems()).isEqualTo("The rows do not fit. Mend them.");

        sync.ferry();
        assertThat(runLog().active()).isNull();
        assertThat(runLog().entries()).hasSize(4).startsWith(done);
        assertThat(runLog().entries().get(2).safeProblems()).contains("interrupted in the phase \"Loading\"");
    }

    @Test
    void theRecordIsBounded() {
        try (Ledger.RunTable table = database().openRunTable("primary").orElseThrow()) {
            for (int run = 1; run <= RunLog.KEPT_RUNS + 5; run++) {
                RunEntry entry = RunEntry.of(Instant.EPOCH.plusSeconds(run), Outcome.done(""), run, run, "", List.of());
                StoredRunLog.readIndex(table).append(table, entry, Optional.empty(), null, null);
            }
        }
        assertThat(runLog().entries()).hasSize(RunLog.KEPT_RUNS);
        assertThat(target.rows("SELECT began FROM recordferry_runs")).hasSize(RunLog.KEPT_RUNS + 1);
    }

    private void leaveProgress(Instant began, Instant refreshed) {
        try (Ledger.RunTable table = database().openRunTable("primary").orElseThrow()) {
            StoredRunLog.writeActive(table, new ActiveRun(began, "Loading", 0, 0, "", "Waiting for a row.", refreshed));
        }
    }

    @Test
    void anImportThatWasKilledAfterItsCommitKeepsItsEntry() {
        sync.ferry();
        target.run("DELETE FROM recordferry_runs");
        sync.command("status", "--runs").succeeded().says("Imported run 1. Its rows were not recorded.");

        Instant began = Instant.now().minusSeconds(600);
        leaveProgress(began, began.plusSeconds(5));
        sync.command("status").failed(1, "was interrupted after it had committed run 1");

        insert(source, 2);
        sync.ferry();
        assertThat(runLog().entries())
                .extracting(RunEntry::result, RunEntry::lastRun)
                .containsExactly(tuple(RunEntry.Result.WARNING, 1L), tuple(RunEntry.Result.DONE, 2L));
        sync.command("status").succeeded();
    }

    @Test
    void aRestartDoesNotHideThatAnImportWasKilled() {
        sync.ferry();
        Instant now = Instant.now();
        leaveProgress(now.minusSeconds(600), now.minusSeconds(70));
        leaveProgress(now.minusSeconds(60), now);
        sync.command("status").failed(1, "Running since", "The import was interrupted");

        sync.importRuns();
        assertThat(runLog().entries()).extracting(RunEntry::count).containsExactly(1, 2);
        sync.command("status").succeeded();
    }
}
