package dev.recordferry.app.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under {@code capture=log}, a filter that changes outside its route file still reaches the rows that did not change. */
class RouteInputsTest extends SyncTest {
    private static final String PROPERTY = "routeInputsTest.hidden";

    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }

    @BeforeEach
    void rows() {
        source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
    }

    @AfterEach
    void clearProperty() {
        System.clearProperty(PROPERTY);
    }

    @Test
    void aChangedVariableForcesAScan() {
        dropRowsWhere("${body.get('id')} == {{sys:" + PROPERTY + "}}");
        System.setProperty(PROPERTY, "1");
        assertThat(copied()).containsExactly("2");
        sync.command("check").succeeded().says("t key id; log");

        System.setProperty(PROPERTY, "2");
        assertThat(copied()).containsExactly("1");
    }

    @Test
    void aChangedExpressionFileForcesAScan() {
        dropRowsWhere("resource:file:" + sync.write("hidden.txt", "${body.get('id')} == 1"));
        assertThat(copied()).containsExactly("2");

        sync.write("hidden.txt", "${body.get('id')} == 2");
        assertThat(copied()).containsExactly("1");
    }

    @Test
    void aChangedPluginForcesAScanAndARebuiltOneDoesNot() throws IOException {
        dropRowsWhere("${body.get('id')} == 1");
        writePlugin("one", 0);
        sync.export();

        writePlugin("one", 1_000_000_000_000L);
        sync.command("check").succeeded().says("t key id; log");
        writePlugin("two", 0);
        sync.command("check").succeeded().says("the routes have changed");
    }

    private void writePlugin(String content, long time) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(sync.write("plugins/own.jar", "")))) {
            ZipEntry entry = new ZipEntry("rules.txt");
            entry.setTime(time);
            jar.putNextEntry(entry);
            jar.write(content.getBytes(UTF_8));
        }
    }

    private List<String> copied() {
        sync.ferry();
        return target.rows("SELECT id FROM t");
    }

    private void dropRowsWhere(String condition) {
        sync.editRoute(
                "export-filter.yaml",
                "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}",
                """
                - split: {simple: "${body.rowsOf('t')}", steps: [filter: {simple: "%s", steps: [script: {simple: "${body.drop()}"}]}]}""".formatted(condition));
    }
}
