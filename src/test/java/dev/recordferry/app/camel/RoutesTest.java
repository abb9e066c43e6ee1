package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No edit of a route loses rows silently. */
class RoutesTest extends SyncTest {
    private static final String PLACE =
            "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}";

    @BeforeEach
    void rows() {
        source.run("CREATE TABLE item (id int PRIMARY KEY, name text); INSERT INTO item " + values(30, "(%d, 'a')"));
    }

    private void assertNothingPublished(String... words) {
        sync.command("export").failed(1, words);
        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void aBatchThatAStepSwallowsFailsTheExport() {
        sync.editRoute("export-filter.yaml", PLACE, "- stop: {}");
        assertNothingPublished("does not add up", "30 rows of item", "drop()");
    }

    @Test
    void aBatchThatAStepSwallowsFailsTheImport() {
        sync.export();
        sync.editRoute("import-filter.yaml", PLACE, "- stop: {}");
        sync.refuses("import", "does not add up", "30 rows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"export", "import"})
    void anErrorInAStepFailsTheRun(String side) {
        if (side.equals("import")) {
            sync.export();
        }
        sync.editRoute(
                side + "-filter.yaml",
                PLACE,
                "- throwException: {exceptionType: java.lang.IllegalStateException, message: my own}");
        sync.refuses(side, "IllegalStateException", "my own");
    }

    @Test
    void anUploadThatIsSkippedFailsTheExport() {
        sync.editRoute("export.yaml", "- bean: {ref: \"{{name}}\", method: upload}", PLACE);
        assertNothingPublished("does not add up", "30 records");
    }

    @Test
    void anErrorAfterTheAggregatorIsNotSwallowed() {
        String upload = "- bean: {ref: \"{{name}}\", method: upload}";
        sync.editRoute(
                "export.yaml",
                upload,
                upload
                        + "\n                      - throwException: {exceptionType: java.lang.IllegalStateException, message: late}");
        sync.exporter("batchSize", 7);
        assertNothingPublished("late");
    }

    @Test
    void aRouteWithoutItsLastStepIsNoSuccess() {
        sync.export();
        sync.editRoute("import.yaml", "- bean: {ref: \"{{name}}\", method: commitWithLedger}", PLACE);
        sync.refuses("import", "commitWithLedger");
    }

    @Test
    void theLedgerLetsARunThroughOnce() {
        sync.export();
        String route = Sync.text(Path.of("routes/import.yaml"));
        String pendingRuns = route.substring(
                route.indexOf("          # Newest first"), route.indexOf("          # Where a table is replaced"));
        sync.editRoute("import.yaml", pendingRuns, pendingRuns + pendingRuns);

        sync.importRuns().says("30 inserted");

        sync.assertSame();
    }

    @Test
    void aStepReachesADatabaseByItsName() {
        target.run("CREATE TABLE recordferry_visits (n int)");
        String commit = "- bean: {ref: \"{{name}}\", method: commitWithLedger}";
        sync.editRoute(
                "import.yaml",
                commit,
                commit
                        + "\n          - setBody: {constant: \"INSERT INTO recordferry_visits VALUES (1)\"}\n          - to: jdbc:target");

        sync.ferry();

        assertThat(target.rows("SELECT n FROM recordferry_visits")).containsExactly("1");
    }

    @Test
    void aFileAsWindowsSavesItWorks() {
        String route = Sync.text(Path.of("routes/export-filter.yaml"))
                .replace(PLACE, "- script: {simple: \"${body.rows[0].drop()}\"}");
        sync.write("routes/Export-Filter.YML", "\uFEFF" + route.replace("\n", "  \r\n"));
        sync.export().says("1 dropped");
    }

    @Test
    void aMistakeInAFileIsNamedWithItsLine() {
        sync.editRoute("export-filter.yaml", PLACE, "- lgo: {message: hello}");
        sync.command("export").failed(2, "export-filter.yaml", "lgo", "line 10");
    }

    @Test
    void aTemplateUnderAnotherFileNameIsNotPassedOver() {
        sync.write("routes/mine.yaml", Sync.text(Path.of("routes/export-filter.yaml")));
        sync.command("export").failed(2, "export-filter", "mine.yaml");
    }

    @Test
    void aNoBreakSpaceIsNamed() {
        sync.editRoute("export-filter.yaml", "id: ", "id:\u00a0");
        sync.command("export").failed(2, "export-filter.yaml", "has a no-break space");
    }
}
