package dev.recordferry.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** From {@code check} to a masked copy, by pasting and by {@code --write-masks}. */
class CheckMasksTest extends SyncTest {
    private static final String LINE = "  recordferry.exporters.primary.mask.";

    @BeforeEach
    void people() {
        source.run("""
                CREATE TABLE person (id int PRIMARY KEY, active boolean, email text, created_at timestamp);
                CREATE TABLE "#odd t.x" (id int PRIMARY KEY, "e mail" text, "e.mail" text, "a=b:c@d/e" text, "日本" text);
                INSERT INTO person VALUES (1, true, 'canary@corp.test', '2020-01-01');
                INSERT INTO "#odd t.x" VALUES (1, 'canary@corp.test', 'canary@corp.test', 'canary one', 'canary two')""");
    }

    @Test
    void theLinesThatCheckPrintsWorkAsTheyAre() {
        String said = sync.command("check")
                .succeeded()
                .says("maskSecret", "every value leaves unmasked")
                .output();
        sync.write(
                "masks.properties",
                said.lines().filter(line -> line.startsWith(LINE)).collect(joining("\n")));

        masking().command("check").succeeded().says("Leaves unmasked by `keep`", "person created_at", "needs no rule");
        assertMaskedCopy();
    }

    @Test
    void anUndecidedColumnIsListedOnceAndFailsUnlessItIsWithheld() {
        sync.exporter("maskSecret", "only-for-this-test-0123456789");
        assertThat(sync.command("check").failed(2).output()).containsOnlyOnce(LINE + "person.email=email  # ");
        assertThat(sync.command("check").output()).containsOnlyOnce("mask.person.email=");
        sync.exporter("newColumns", "withhold").command("check").succeeded().says(LINE.substring(1) + "person.email=");
    }

    @Test
    void writeMasksFillsTheFileAndLaterAddsOnlyNewColumns() {
        Path file = sync.folder.resolve("masks.properties");
        masking().command("check", "--write-masks").succeeded().says("Added", "Ready to export", "review");
        assertMaskedCopy();
        String first = Sync.text(file);
        sync.command("check", "--write-masks").succeeded().says("No lines to add");
        assertThat(file).hasContent(first);

        source.run("ALTER TABLE person ADD phone text");
        sync.command("check", "--write-masks").succeeded().says("Added 1 line");
        assertThat(Sync.text(file).replaceFirst("(?m)(^person\\..*\n)person\\.phone=.*\n", "$1"))
                .isEqualTo(first);
    }

    @Test
    void writeMasksWithNoFileSaysWhichLineToAdd() {
        sync.command("check", "--write-masks").failed(2, "recordferry.exporters.primary.maskFile=masks.properties");
    }

    @Test
    void aMissingFileStopsTheExportAndNotTheImport() {
        masking().exporter("mask.*.*", "keep").command("export").failed(2, "masks.properties is missing");
        assertThat(sync.streamFiles()).isEmpty();
        sync.write("masks.properties", "");
        sync.export();
        sync.exporter("maskFile", "elsewhere/masks.properties").importRuns();
        sync.assertSame();
    }

    @Test
    void theListingStaysShortUnlessAskedForInFull() {
        source.run(IntStream.range(10, 50)
                .mapToObj(n -> "CREATE TABLE t" + n + " (a text)")
                .collect(joining(";")));
        sync.write("masks.properties", "*.*=keep");
        assertThat(masking()
                        .command("check")
                        .succeeded()
                        .says("and 22 more tables")
                        .output())
                .doesNotContain("t49.a");
        sync.command("check", "--verbose").says("t49.a (keep)", "person.id");
    }

    private Sync masking() {
        return sync.exporter("maskSecret", "only-for-this-test-0123456789").exporter("maskFile", "masks.properties");
    }

    private void assertMaskedCopy() {
        sync.ferry();
        assertThat(sync.files()).allSatisfy(file -> assertThat(Sync.text(file)).doesNotContain("canary"));
        assertThat(target.value("SELECT email FROM person")).contains("@example.");
    }
}
