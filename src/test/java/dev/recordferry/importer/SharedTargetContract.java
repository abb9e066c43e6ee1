package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several importers, and several processes of one importer, at work on one target. */
abstract class SharedTargetContract extends SyncTest {
    /** Creates the tables {@code a} and {@code b} in the source. */
    protected void createTables() {
        source.run("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY)");
    }

    protected void insert(String table, int id) {
        source.run("INSERT INTO " + table + " VALUES (" + id + ")");
    }

    /** Runs the statement that follows these words of a message, as a user would. */
    protected void follow(Result refusal, String words) {
        target.run(statementAfter(refusal, words));
    }

    /** What the engine tells of the holder of a lock. */
    protected String holder() {
        return "The lock is held by session ";
    }

    protected static String statementAfter(Result refusal, String words) {
        return refusal.output()
                .lines()
                .dropWhile(line -> !line.contains(words))
                .toList()
                .get(1)
                .strip();
    }

    @BeforeEach
    void exportTwoTables() {
        createTables();
        insert("a", 1);
        insert("b", 1);
        sync.export();
    }

    /** Defines an importer of the same runs. */
    protected final void importer(String name, String tables) {
        String key = "importers." + name + ".";
        sync.set(key + "database", "target")
                .set(key + "storage", "transfer")
                .set(key + "pathPrefix", "shop")
                .set(key + "createTables", true)
                .set(key + "includedTypes", tables);
    }

    protected final Database database() {
        return target.asProductDatabase("target");
    }

    protected static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    /** Starts a command, and returns once it has said this. */
    protected final CompletableFuture<Result> startUntil(String words, String... command) {
        StringWriter output = new StringWriter();
        CompletableFuture<Result> running = inBackground(() -> sync.command(output, command));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> running.isDone() || output.toString().contains(words));
        assertThat(running).as(output.toString()).isNotDone();
        return running;
    }

    @Test
    void aWaitForTheSameImporterIsReportedWithItsHolder() {
        sync.importRuns();
        for (String command : List.of("import", "check", "verify")) {
            CompletableFuture<Result> waiting;
            try (Target rival = database().target("primary", line -> {})) {
                rival.ledger().read();
                waiting = startUntil("Waiting for another process of the importer primary", command);
            }
            waiting.join().succeeded().says(holder());
        }
    }

    @Test
    void importersOfSimilarNamesDoNotWaitForEachOther() {
        importer("part2", "b");
        try (Target other = database().target("part1", line -> {})) {
            other.lockForWriting();
            assertThat(inBackground(() -> sync.importRuns("part2"))).succeedsWithin(Duration.ofMinutes(1));
        }
    }

    @Test
    void aSecondImporterOfATableIsRefusedUntilTheFirstReleasesIt() {
        sync.importRuns();
        importer("second", "b");
        for (String command : List.of("import second --adopt", "import second --dry-run", "check second")) {
            sync.refuses(command, "The importer primary already writes", "importers.second.excludedTypes");
        }

        sync.importer("excludedTypes", "b").importRuns("primary").says("Up to date");
        sync.importRuns("second", "--adopt");

        insert("a", 2);
        insert("b", 2);
        sync.ferryAndCompare();
        sync.importer("excludedTypes", null).refuses("import primary", "The importer second already writes");
    }

    @Test
    void twoImportersCanSwapTheirTables() {
        importer("one", "a");
        importer("two", "b");
        sync.importRuns("one");
        sync.importRuns("two");
        importer("one", "b");
        importer("two", "a");

        sync.refuses("import one --adopt", "The importer two already writes");
        sync.importRuns("two", "--adopt");
        sync.importRuns("one", "--adopt");
    }

    @Test
    void ofTwoThatStartTogetherOneIsRefused() {
        importer("one", "a,b");
        importer("two", "b");
        CompletableFuture<Result> one = inBackground(() -> sync.command("import", "one"));
        List<Result> both = List.of(sync.command("import", "two"), one.join());

        assertThat(both)
                .as(both.toString())
                .filteredOn(result -> result.code() != 0)
                .singleElement()
                .satisfies(refused -> refused.failed(1, "already writes"));
        sync.assertSame(source.readers().keySet().stream().sorted().toList().get(1));
    }

    @Test
    void theMessageLeadsOnAfterARenameOrARetirement() {
        importer("old", "a,b");
        sync.importRuns("old");

        follow(sync.refuses("import primary", "The importer old"), "was renamed");
        sync.importRuns("primary").says("Up to date");

        follow(sync.refuses("import old --adopt", "The importer primary"), "is retired");
        sync.importRuns("old", "--adopt");
    }

    @Test
    void anEntryOfTheFirstReleaseKeepsOutOnlyAnImporterThatIsNewToTheTable() {
        // As in that release's runs. Objects that its entry does not list would have to be imported.
        sync.exporter("excludedObjects", "*").export();
        sync.importRuns();
        Ledger.Entry now = database().readLedger("primary").entry().orElseThrow();
        Ledger.Entry released = new Ledger.Entry(
                now.stream(), now.run(), now.importedAt(), now.details().replaceFirst(",\"claims\":.*", "}"));
        assertThat(released.details()).isNotEqualTo(now.details());
        for (String name : List.of("primary", "former")) {
            try (Target open = database().target(name, line -> {})) {
                open.ledger().write(released);
                open.commit();
            }
        }
        importer("newcomer", "b");
        importer("former", "b");

        sync.refuses("import newcomer --adopt", "The importer primary already writes");
        sync.importRuns("primary").says("Up to date");
        sync.refuses("import former", "The importer primary already writes");
    }
}
