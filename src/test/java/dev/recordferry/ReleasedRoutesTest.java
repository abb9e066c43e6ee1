package dev.recordferry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** The route files that the released {@code init} copied into users' folders keep working. */
class ReleasedRoutesTest extends SyncTest {
    private static final Path RELEASED = Path.of("src/test/resources/released/routes");

    @Test
    void theyExportMaskAndImport() throws IOException {
        FileUtils.copyDirectory(RELEASED.toFile(), sync.folder.resolve("routes").toFile());
        source.run("""
                CREATE TABLE person (id int PRIMARY KEY, email text); CREATE TABLE tag (word text);
                INSERT INTO person VALUES (1, 'ann@corp.test'), (2, 'bo@corp.test'); INSERT INTO tag VALUES ('old')""");
        sync.exporter("maskSecret", "only-for-this-test-0123456789")
                .exporter("mask.person.email", "email")
                .exporter("mask.tag.word", "keep");
        sync.ferry();
        source.run("DELETE FROM person WHERE id = 1; UPDATE tag SET word = 'new'");

        sync.ferry();

        assertThat(target.rows("SELECT id, email LIKE '%@example.%' FROM person"))
                .containsExactly("2|t");
        sync.assertSame("tag");
        sync.command("check").succeeded();
        sync.command("verify").succeeded();
    }

    /** Their own suites run the built-in files. If one of those changes, run the released copy there too. */
    @ParameterizedTest
    @ValueSource(strings = {"backfill.yaml", "follow.yaml", "schedule.yaml"})
    void theOthersHaveTheStepsOfTheBuiltInOnes(String name) {
        Object released = new Yaml().load(Sync.text(RELEASED.resolve(name)));

        assertThat(released).isEqualTo(new Yaml().load(Sync.text(Path.of("routes", name))));
    }
}
