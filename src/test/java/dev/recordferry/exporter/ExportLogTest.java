package dev.recordferry.exporter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.StorageSettings;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.Storages;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.runlog.CurrentStatus;
import dev.recordferry.stream.runlog.ExportLog;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the bucket remembers of exports. Every command here is a process of its own, as far as memory goes. */
class ExportLogTest extends SyncTest {
    @BeforeEach
    void createTable() {
        source.run("CREATE TABLE users (id int PRIMARY KEY, name text); INSERT INTO users VALUES (1, 'a'), (2, 'b')");
    }

    private static Runs runsIn(Path bucket) {
        return new Runs(Storages.open(new StorageSettings.Directory("bucket", bucket), "shop"));
    }

    private Runs runs() {
        return runsIn(sync.folder.resolve("bucket"));
    }

    /** As an importer's host reads it. */
    private RunLog log() {
        ExportLog log = new ExportLog(runs());
        return log.withEntries(log.current());
    }

    private Result exporterStatus() {
        return sync.importer("enabled", false).command("status", "--json");
    }

    private void failExport() {
        sync.exporter("maskFile", "missing.properties").command("export").failed(2, "missing.properties");
        sync.exporter("maskFile", null);
    }

    @Test
    void runsAreRememberedWithTheirRowsAndDefinitionsAlsoAfterRetention() {
        sync.exporter("cron", "0 0 3 * * ?").export();
        source.run("UPDATE users SET name = 'c' WHERE id = 1; DELETE FROM users WHERE id = 2");
        sync.export();
        sync.export();
        source.run("ALTER TABLE users ADD nickname text; CREATE VIEW named AS SELECT name FROM users");
        sync.export();

        RunLog log = log();
        assertThat(log.entries()).extracting(RunEntry::lastRun).containsExactly(1L, 2L, 3L);
        assertThat(log.entries()).allMatch(entry -> entry.took().toMillis() > 0);
        assertThat(log.entries().get(0).summary()).startsWith("Published full run 1: 2 records in 1 file");
        assertThat(log.entries().get(1).tables())
                .extracting(Outcome.TableResult::rows, Outcome.TableResult::text)
                .containsExactly(tuple(2L, "1 new or changed, 1 deleted"));
        assertThat(log.entries().get(2).definitions()).containsExactly("users: new column nickname", "view named: new");
        assertThat(log.nextDue()).isAfter(log.lastAttempt());
        assertThat(sync.prefix().resolve("status")).doesNotExist();

        sync.exporter("dataRetentionHours", 0).export().says("Removed 3 expired runs");
        sync.export();

        assertThat(runs().numbers()).containsExactly(5L);
        assertThat(log().entries()).hasSize(5).startsWith(log.entries().toArray(RunEntry[]::new));
    }

    @Test
    void aFailureStaysCurrentUntilAnExportSucceedsAndIsCountedWhenItRepeats() {
        failExport();
        failExport();

        assertThat(requireNonNull(log().failure()).count()).isEqualTo(2);
        exporterStatus().failed(1, "\"healthy\":false", "missing.properties is missing", "\"run\":0");
        sync.command("status", "--runs").failed(1, "missing.properties is missing");
        assertThat(runs().newest()).isEmpty();
        sync.export("--dry-run");
        assertThat(log().failure()).isNotNull();

        sync.export().says("Published full run 1");
        failExport();
        sync.export().says("No changes");

        assertThat(log().failure()).isNull();
        exporterStatus().succeeded().says("\"healthy\":true", "\"lastError\":null");
        assertThat(log().entries())
                .extracting(RunEntry::result, RunEntry::count)
                .containsExactly(
                        tuple(RunEntry.Result.FAILED, 2),
                        tuple(RunEntry.Result.DONE, 1),
                        tuple(RunEntry.Result.FAILED, 1));
    }

    @Test
    void aFailureQuotesNoDataAndForgetsATableOnceThatIsExcluded() {
        source.run("CREATE TABLE payroll (id int PRIMARY KEY, pay text); INSERT INTO payroll VALUES (1, 'canary')");
        sync.exporter("tables.payroll.where", "pay::int > 0").command("export").failed(1);

        assertThat(requireNonNull(log().failure()).safeProblems()).contains("payroll");
        assertThat(sync.files()).map(Sync::text).noneMatch(text -> text.contains("canary"));

        sync.exporter("tables.payroll.where", null)
                .exporter("excludedTypes", "payroll")
                .export();

        assertThat(log().entries().get(0).safeProblems()).contains("has since been excluded");
        assertThat(sync.files()).map(Sync::text).noneMatch(text -> text.contains("payroll"));
    }

    @Test
    void aTableThatIsExcludedLaterLeavesTheRecordOfExports() {
        sync.exporter("dataRetentionHours", 0).export();
        source.run("CREATE TABLE payroll (id int PRIMARY KEY); INSERT INTO payroll VALUES (1)");
        sync.command("export", "--set", "exporters.primary.tables.payroll.where=nonsense")
                .failed(1);
        sync.export();
        sync.export();
        assertThat(Sync.text(sync.prefix().resolve("status/failures.json"))).contains("payroll");
        assertThat(Sync.text(sync.prefix().resolve("status/expired.json"))).contains("payroll");

        sync.exporter("dataRetentionHours", 24)
                .exporter("excludedTypes", "payroll")
                .export();
        sync.command("export", "--set", "exporters.primary.tables.user.where=true")
                .failed(2, "It has payroll, users");

        assertThat(requireNonNull(log().failure()).safeProblems()).contains("It has [excluded], users");
        assertThat(sync.files())
                .filteredOn(file -> file.startsWith(sync.prefix().resolve("status")))
                .map(Sync::text)
                .noneMatch(text -> text.contains("payroll"));

        sync.exporter("dataRetentionHours", 0).export("--restart");
        assertThat(sync.files())
                .filteredOn(file -> Sync.text(file).contains("payroll"))
                .isEmpty();
    }

    @Test
    void aTableWithoutAGrantShowsOnTheImportersHostWithoutTheSourcesAddress() {
        source.run("GRANT SELECT ON users TO owner");
        sync.set("databases.source.user", "owner").ferry();
        source.run("CREATE TABLE payroll (id int PRIMARY KEY)");
        sync.command("export").failed(1, "127.0.0.1");

        sync.exporter("enabled", false).command("status").failed(1, "GRANT SELECT ON public.payroll");
        assertThat(sync.files()).map(Sync::text).noneMatch(text -> text.contains("127.0.0.1"));
    }

    @Test
    void aStepThatFailsAfterTheManifestIsTheCurrentFailureAndTheRunKeepsItsSummary() throws IOException {
        sync.editRoute("export.yaml", "method: removeExpired", "method: openSnapshot");
        sync.command("export").failed(1, "A later step failed");

        assertThat(log().failure()).isNotNull();
        Files.delete(sync.folder.resolve("routes/export.yaml"));
        sync.export();

        assertThat(log().failure()).isNull();
        assertThat(log().entries()).singleElement().satisfies(entry -> {
            assertThat(entry.result()).isEqualTo(RunEntry.Result.WARNING);
            assertThat(entry.summary()).startsWith("Published full run 1");
            assertThat(entry.safeProblems()).startsWith("A later step failed.");
            assertThat(entry.rows()).isEqualTo(2);
        });
    }

    @Test
    void anExporterOfAnotherDatabaseFailsWithoutTouchingTheStreamsRecord() {
        sync.export();
        RunLog before = log();

        sync.database("source", target).command("export").failed(1, "is not the one that run 1 was taken from");

        exporterStatus().failed(1, "is not the one that run 1 was taken from");
        assertThat(log()).isEqualTo(before);
        sync.database("source", source);
        assertThat(exporterStatus().output()).doesNotContain("is not the one");
    }

    @Test
    void aFailureIsEncryptedAndAnExporterWithoutTheKeyLeavesItAlone() {
        String key = EncryptionKeys.generate();
        sync.exporter("encryptionKey", key);
        for (int stream = 0; stream < 2; stream++) {
            failExport();
            Map<Path, String> before = contents();
            assertThat(before.values()).allMatch(text -> text.startsWith("RFE1"));

            for (String wrong : new String[] {EncryptionKeys.generate(), null}) {
                sync.exporter("encryptionKey", wrong);
                failExport();
                assertThat(contents()).isEqualTo(before);
            }

            sync.exporter("encryptionKey", key);
            exporterStatus().failed(1, "missing.properties is missing");
            sync.export();
        }
    }

    private Map<Path, String> contents() {
        return sync.files().stream()
                .collect(Collectors.toMap(
                        file -> file, file -> new String(Failable.apply(Files::readAllBytes, file), ISO_8859_1)));
    }

    @Test
    void aRunUnderWayShowsItsPhaseAndProgress() {
        sync.exporter("tables.users.where", "pg_advisory_xact_lock_shared(1)::text = ''");
        CompletableFuture<Result> export;
        try (Sql holder = source.open()) {
            holder.run("SELECT pg_advisory_lock(1)");
            export = CompletableFuture.supplyAsync(sync::export);
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> log().active(),
                            run -> run != null && run.phase().equals("Reading"));
        }
        export.join();

        assertThat(log().active()).isNull();
        assertThat(log().entries()).extracting(RunEntry::result).containsExactly(RunEntry.Result.DONE);
    }

    @Test
    void aKilledRunBecomesAFailedEntryAndADamagedStatusIsReplaced() throws IOException {
        Instant night = Instant.now().minus(Duration.ofHours(8));
        ActiveRun killed = new ActiveRun(night, "Reading", 5, 10, "rows", "", night.plusSeconds(90));
        new ExportLog(runs()).status().write(CurrentStatus.NONE.withActive(killed));
        assertThat(log().active()).isEqualTo(killed);

        sync.export();

        assertThat(log().active()).isNull();
        assertThat(log().entries().get(0).took()).hasSeconds(90);
        assertThat(log().entries().get(0).safeProblems()).contains("interrupted", "Reading");

        sync.write("bucket/shop/status/current.json", "{\"format\":1,\"failure\":{}}");
        exporterStatus().failed(1, "current.json cannot be read");
        sync.export();
        assertThat(log().failure()).isNull();
    }

    @Test
    void theTargetWasCurrentUntilTheLastLookThatFoundNoChange() {
        sync.ferry();
        sync.export().says("No changes");
        Instant lastLook = runs().heartbeat().orElseThrow().time();

        for (int id = 3; id <= 4; id++) {
            source.run("INSERT INTO users VALUES (" + id + ", 'new')");
            sync.export();
            sync.command("status", "--json").says("\"dataAsOf\":\"" + lastLook + "\"");
        }
    }

    @Test
    void oneChangedRowAmong200TablesWritesUnder5Kilobytes() {
        source.run(IntStream.range(1, 200)
                .mapToObj(n -> "CREATE TABLE table_" + n + " (id int PRIMARY KEY, name text)")
                .collect(Collectors.joining("; ")));
        sync.exporter("cron", "0 0 3 * * ?").export();
        failExport();
        source.run("UPDATE users SET name = 'c' WHERE id = 1");

        assertThat(bytesWrittenByExport()).as("even when it resolves a failure").isLessThan(5000);
        assertThat(bytesWrittenByExport()).as("without a change").isLessThan(1000);
    }

    private long bytesWrittenByExport() {
        Map<Path, String> before = contents();
        sync.export();
        return contents().entrySet().stream()
                .filter(file -> !file.getValue().equals(before.get(file.getKey())))
                .mapToLong(file -> file.getValue().length())
                .sum();
    }

    @Test
    void storedRecordsStayReadable() {
        ExportLog sample = new ExportLog(runsIn(Path.of("src/test/resources/format-2/status")));
        RunLog log = sample.withEntries(sample.current());
        assertThat(log.entries())
                .extracting(RunEntry::result, RunEntry::lastRun, RunEntry::count)
                .containsExactly(
                        tuple(RunEntry.Result.DONE, 1L, 1),
                        tuple(RunEntry.Result.FAILED, 0L, 2),
                        tuple(RunEntry.Result.DONE, 2L, 1),
                        tuple(RunEntry.Result.FAILED, 0L, 1));
        assertThat(requireNonNull(log.failure()).safeProblems()).contains("The mask file");

        for (String released : List.of("format-1-released", "format-2")) {
            ExportLog old = new ExportLog(runsIn(Path.of("src/test/resources", released)));
            RunLog derived = old.withEntries(old.current());
            assertThat(derived.failure()).isNull();
            assertThat(derived.entries()).isNotEmpty().allMatch(entry -> entry.result() == RunEntry.Result.DONE);
            assertThat(derived.entries().get(0).rows()).isPositive();
        }
    }
}
