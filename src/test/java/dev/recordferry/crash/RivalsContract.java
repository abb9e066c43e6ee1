package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Exporters, importers and retention at work on one stream at once. {@code -Drecordferry.rounds=N} makes it longer. */
abstract class RivalsContract extends SyncTest {
    private static final int ROUNDS = Integer.getInteger("recordferry.rounds", 6);

    private Bank bank;

    @BeforeEach
    void openBank() {
        bank = new Bank(source, 3);
    }

    @Test
    void twoFirstExportsAndTwoFirstImportsMakeOneCopy() {
        assertThat(twiceAtOnce(this::export)).allSatisfy(Result::succeeded);
        List<Result> imports = twiceAtOnce(() -> sync.command("import"));

        assertThat(imports).allSatisfy(Result::succeeded);
        assertThat(imports)
                .filteredOn(result -> result.output().contains("Up to date"))
                .hasSize(1);
        assertThat(Aftermath.manifests(sync.prefix())).hasSize(1);
        sync.assertSame();
        Aftermath.recovers(sync, bank);
    }

    @Test
    void twoExportersAndTwoImportersUnderWritesLeaveOneUnbrokenResult() {
        sync.ferry();

        try (Repeating trading = bank.keepTrading();
                Repeating auditing = Bank.keepAuditing(target);
                Repeating exporters = new Repeating(
                        Duration.ZERO, () -> twiceAtOnce(this::export).forEach(Result::succeeded));
                Repeating importers = new Repeating(Duration.ZERO, () -> twiceAtOnce(sync::importRuns))) {
            Stream.of(trading, auditing, exporters, importers).forEach(each -> each.awaitRounds(ROUNDS));
        }

        Aftermath.recovers(sync, bank);
        List<Path> manifests = Aftermath.manifests(sync.prefix());
        assertThat(manifests).hasSizeGreaterThan(ROUNDS).last().asString().endsWith("0" + manifests.size() + ".json");
    }

    @Test
    void anImportThatRetentionOvertakesChangesNothingAndNamesItsRemedy() {
        sync.exporter("dataRetentionHours", 0).ferry();

        try (Repeating trading = bank.keepTrading();
                Repeating auditing = Bank.keepAuditing(target);
                Repeating exporters = new Repeating(
                        Duration.ZERO, () -> twiceAtOnce(this::export).forEach(Result::succeeded));
                Repeating importer = new Repeating(Duration.ZERO, this::importOrResync)) {
            Stream.of(trading, auditing, exporters, importer).forEach(each -> each.awaitRounds(ROUNDS));
        }

        sync.importRuns("--resync");
        Aftermath.recovers(sync, bank);
    }

    private void importOrResync() {
        if (!imports("import")) {
            imports("import", "--resync");
        }
    }

    private boolean imports(String... command) {
        Map<String, List<String>> before = target.content();
        Result result = sync.command(command);
        if (result.code() != 0) {
            result.failed(1, "expired", "--resync", "No row was changed");
            assertThat(target.content()).isEqualTo(before);
        }
        return result.code() == 0;
    }

    /** In many small files, which gives a rival more chances to come in between. */
    private Result export() {
        return sync.command("--set", "recordferry.exporters.primary.batchSize=10", "export");
    }

    private static List<Result> twiceAtOnce(Supplier<Result> command) {
        CompletableFuture<Result> rival = Repeating.inBackground(command);
        return List.of(command.get(), rival.join());
    }
}
