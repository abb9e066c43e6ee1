package dev.recordferry.importer.runlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.recordferry.app.Ferry;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.database.Database;
import dev.recordferry.database.Target;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a target remembers of its imports, as a process that made none of them reads it. */
abstract class RunLogContract extends SyncTest {
    private static final String COMMIT = "method: commitWithLedger}";
    private static final String FAILING_STEP =
            "\n          - throwException: {exceptionType: java.lang.IllegalStateException, message: ann@corp.test}";

    protected void createItems(TestDatabase database) {
        database.run("CREATE TABLE item (id int PRIMARY KEY)");
    }

    protected void insert(TestDatabase database, int id) {
        database.run("INSERT INTO item VALUES (" + id + ")");
    }

    /** Changes the source's definition of the items, and returns the words for that. */
    protected String alterItems() {
        source.run("ALTER TABLE item ADD note varchar(9)");
        return "item: new column note";
    }

    protected List<String> ownTables() {
        return target.rows(
                "SELECT table_name FROM information_schema.tables WHERE LOWER(table_name) LIKE 'recordferry%'");
    }

    @BeforeEach
    void oneItem() {
        createItems(source);
        insert(source, 1);
    }

    protected final RunLog runLog() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "recordferry.storages.transfer.url", "elsewhere",
                "recordferry.databases.target.url", target.url(),
                "recordferry.importers.primary.database", "target",
                "recordferry.importers.primary.storage", "transfer",
                "recordferry.importers.primary.pathPrefix", "shop"));
        settings.compute("recordferry.databases.target.user", (key, none) -> target.user());
        settings.compute("recordferry.databases.target.password", (key, none) -> target.password());
        try (Ferry ferry = new Ferry(SettingsFile.of(sync.folder, settings), name -> line -> {})) {
            return ferry.importers("primary").get(0).runLog();
        }
    }

    protected final Database database() {
        return target.asProductDatabase("target");
    }

    /** Makes the bucket unreadable, and returns what repairs it. */
    private Runnable breakBucket() {
        Map<String, String> texts = new HashMap<>();
        for (String name : List.of("bucket/shop/heartbeat.json", "bucket/shop/runs/0000000001.json")) {
            texts.put(name, Sync.text(sync.folder.resolve(name)));
            sync.write(name, "{");
        }
        return () -> texts.forEach(sync::write);
    }

    @Test
    void runsAreKeptWithTheirRowsAndDefinitionsAndIdleOnesWriteNothing() {
        sync.export();
        sync.importRuns("--dry-run");
        assertThat(runLog()).isEqualTo(RunLog.EMPTY);

        sync.importRuns();
        insert(source, 2);
        sync.export();
        insert(source, 3);
        String altered = alterItems();
        sync.ferry();

        RunLog log = runLog();
        assertThat(log.entries())
                .extracting(RunEntry::result, RunEntry::firstRun, RunEntry::lastRun, RunEntry::rows)
                .containsExactly(tuple(RunEntry.Result.DONE, 1L, 1L, 1L), tuple(RunEntry.Result.DONE, 2L, 3L, 2L));
        assertThat(log.entries().get(0).definitions())
                .singleElement()
                .asString()
                .endsWithIgnoringCase("item: created");
        RunEntry last = log.entries().get(1);
        assertThat(last.definitions()).singleElement().asString().endsWithIgnoringCase(altered);
        assertThat(last.summary()).isEqualTo("Imported runs 2 to 3: 2 rows changed.");
        assertThat(last.took()).isPositive();
        assertThat(log.lastAttempt()).isEqualTo(last.ended());

        sync.importRuns().says("Up to date");
        RunLog afterIdle = runLog();
        assertThat(afterIdle.entries()).isEqualTo(log.entries());
        assertThat(afterIdle.lastAttempt())
                .matches(time ->
                        time.equals(last.ended()) || time.isAfter(last.ended().plusSeconds(29)));
    }

    @Test
    void aFailureStaysCurrentUntilAnImportSucceedsAndIsCountedWhenItRepeats() {
        sync.export();
        sync.editRoute("import.yaml", "method: prepareTables}", "method: prepareTables}" + FAILING_STEP);
        sync.command("import").failed(1);
        sync.command("import").failed(1);
        assertThat(runLog().entries()).containsExactly(runLog().failure());
        assertThat(runLog().failure().count()).isEqualTo(2);
        sync.command("status").failed(1, "ann@corp.test");

        sync.editRoute("import.yaml", COMMIT, COMMIT + FAILING_STEP);
        sync.command("import").failed(1, "A later step failed");
        RunEntry afterCommit = runLog().failure();
        assertThat(afterCommit.result()).isEqualTo(RunEntry.Result.WARNING);
        assertThat(afterCommit.summary()).startsWith("Imported run 1: 1 row changed");
        assertThat(runLog().toString()).doesNotContain("ann@corp.test");
        sync.command("status").failed(1, "A step after the commit failed");

        sync.editRoute("import.yaml", COMMIT, COMMIT);
        Runnable repair = breakBucket();
        sync.command("import").failed(1, "damaged");
        repair.run();
        assertThat(runLog().failure().safeProblems()).contains("damaged");

        sync.importRuns().says("Up to date");
        assertThat(runLog().failure()).isNull();
        assertThat(runLog().entries()).hasSize(3);
        sync.command("status").succeeded();
    }

    @Test
    void aTargetThatMayBeTheWrongDatabaseGetsNoRecordAndStatusFindsTheProblem() {
        createItems(target);
        insert(target, 9);
        sync.importRuns().says("There is no run at");
        sync.command("status").failed(1, "There is no run at");

        sync.export();
        Runnable repair = breakBucket();
        sync.command("import", "--adopt").failed(1, "damaged");
        repair.run();
        sync.command("import").failed(1, "--adopt");
        sync.command("status").failed(1, "Nothing has been imported yet");

        sync.database("source", target).export("--restart");
        sync.command("import", "--adopt").failed(1, "is the source itself");
        sync.command("status").failed(1, "is the source itself");
        assertThat(ownTables()).isEmpty();
    }

    @Test
    void anImportThatWaitsSaysForWhom() {
        sync.ferry();
        CompletableFuture<Result> waiting;
        try (Target rival = database().target("primary")) {
            rival.ledger().read();
            waiting = inBackground("import");
            awaitWait("Waiting for another process of the importer primary");
        }
        waiting.join().succeeded();
        assertThat(runLog().active()).isNull();
    }

    protected final CompletableFuture<Result> inBackground(String command) {
        return CompletableFuture.supplyAsync(() -> sync.command(command), task -> new Thread(task).start());
    }

    protected final void awaitWait(String words) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(300))
                .until(
                        this::runLog,
                        log -> log.active() != null && log.active().waitingFor().startsWith(words));
    }
}
