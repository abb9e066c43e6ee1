package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Plugin;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples in {@code examples/}, which do the same in Java and in YAML. */
class FiltersTest extends SyncTest {
    @BeforeEach
    void customers() {
        source.run("""
                CREATE TABLE customers (id int PRIMARY KEY, kind text, plan text, newsletter boolean);
                INSERT INTO customers VALUES (1, 'private', 'free', true), (2, 'private', 'free', true), (3, 'internal', 'free', true), (4, NULL, '${body} {{x}}', true)""");
    }

    private void install(String example) throws IOException {
        if (example.equals("yaml")) {
            sync.write(
                    "routes/import-filter.yaml", Sync.text(Path.of("examples/yaml-filter/routes/import-filter.yaml")));
        } else {
            Plugin.build(Path.of("examples/java-filter"), sync.folder);
        }
    }

    private void installJava(String interfaceName, String method) throws IOException {
        sync.write(
                "own/Own.java",
                "import dev.recordferry.model.*; public class Own implements dev.recordferry.api." + interfaceName
                        + " { public boolean " + method + " }");
        sync.write("own/META-INF/services/dev.recordferry.api." + interfaceName, "Own");
        Plugin.build(sync.folder.resolve("own"), sync.folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "yaml"})
    void aFilterChangesMergesAndRefuses(String example) throws IOException {
        install(example);
        sync.ferry().says("3 inserted", "1 refused by a filter");
        target.run("UPDATE customers SET plan = 'gold' WHERE id = 2");
        source.run(
                "UPDATE customers SET kind = 'business', plan = 'silver' WHERE id = 2; DELETE FROM customers WHERE id = 1; INSERT INTO customers VALUES (5, 'new', 'basic', true)");

        sync.ferry().says("1 inserted, 1 updated, 1 refused by a filter");

        assertThat(target.rows("SELECT * FROM customers"))
                .containsExactlyInAnyOrder(
                        "1|private|free|f", "2|business|gold|f", "4|null|${body} {{x}}|f", "5|new|basic|f");
        sync.command("verify").succeeded().says("compared by key", "refused");
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "yaml"})
    void theDeletesOfAResyncAreFilteredToo(String example) throws IOException {
        install(example);
        source.run("DELETE FROM customers WHERE id = 1");
        sync.ferry();
        target.run("INSERT INTO customers (id) VALUES (1), (99)");

        sync.importRuns("--resync").says("1 deleted");

        assertThat(target.rows("SELECT id FROM customers")).containsExactlyInAnyOrder("1", "2", "4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "yaml-filter/routes/import-filter.yaml",
                "yaml-filter/routes/export-filter.yaml",
                "java-filter/StagingFilter.java"
            })
    void theManualShowsTheExample(String file) {
        assertThat(Sync.text(Path.of("docs/filters.md"))).contains(Sync.text(Path.of("examples", file)));
    }

    @Test
    void aTableWithNoKeyStaysAsItIsIfItsReplacementIsRefused() throws IOException {
        installJava("DeleteFilter", "shouldDelete(String table, Key key) { return !key.columns().isEmpty(); }");
        source.run("CREATE TABLE loose (n int); INSERT INTO loose VALUES (1)");
        sync.ferryAndCompare();
        source.run("UPDATE loose SET n = 2");

        sync.ferry().says("refused by a filter");

        assertThat(target.rows("SELECT n FROM loose")).containsExactly("1");
    }

    @Test
    void aFilterThatThrowsFailsTheImport() throws IOException {
        installJava("SaveFilter", "shouldSave(Row row) { return row.get(\"kind\").length() > 0; }");
        sync.export();
        sync.refuses("import", "The filter Own failed", "id=4", "NullPointerException");
    }

    @Test
    void aPluginThatCannotBeReadIsNotPassedOver() {
        sync.write("plugins/broken.jar", "not a jar");
        sync.command("import").failed(2, "broken.jar");
    }

    @Test
    void aRowThatAnExportStepDropsNeverLeavesAndIsDeletedIfItHad() {
        sync.write("routes/export-filter.yaml", Sync.text(Path.of("examples/yaml-filter/routes/export-filter.yaml")));
        source.run("UPDATE customers SET kind = 'opted out' WHERE id = 1");
        sync.export().says("1 dropped by a step");
        assertThat(sync.sent()).hasSize(3);
        source.run("UPDATE customers SET kind = 'opted out' WHERE id = 2");

        sync.ferry();

        assertThat(target.rows("SELECT id FROM customers")).containsExactlyInAnyOrder("3", "4");
    }
}
