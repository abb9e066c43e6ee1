package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Plugin;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A sync whose exporter has a secret. Every value that must not leave holds the word {@link #MARKER}. */
public abstract class MaskedSyncTest extends SyncTest {
    static final String MARKER = "canary";
    static final String SECRET = "only-for-tests-0123456789abcdef";
    public static final String LINE = "recordferry.exporters.primary.mask.";

    /** Sets lines such as {@code person.email=email}; one with no rule is removed. */
    public void mask(String... lines) {
        sync.exporter("maskSecret", SECRET);
        for (String line : lines) {
            sync.exporter(
                    "mask." + StringUtils.substringBefore(line, '='),
                    line.contains("=") ? StringUtils.substringAfter(line, '=') : null);
        }
    }

    /** Adds the lines that a command proposed. */
    public void paste(Result said) {
        said.output()
                .lines()
                .map(line -> StringUtils.substringBefore(line, " # ").strip())
                .filter(line -> line.startsWith(LINE) && !line.contains(" "))
                .forEach(line -> mask(line.substring(LINE.length())));
    }

    /** Exports, imports and verifies, with no marker in the bucket or the output. */
    public void ferryMasked() {
        assertClean(sync.export());
        assertClean(sync.importRuns());
        sync.command("verify").succeeded();
        assertBucketClean();
    }

    /** The export is refused for its settings, says all of this, and writes nothing. */
    public Result refused(String... words) {
        List<Path> before = sync.streamFiles();
        Result result = sync.command("export").failed(2, words);
        assertThat(sync.streamFiles()).isEqualTo(before);
        return assertClean(result);
    }

    void assertBucketClean() {
        sync.files().forEach(file -> assertClean(Sync.text(file), file));
    }

    public static Result assertClean(Result result) {
        assertClean(result.output(), "the output");
        return result;
    }

    public static void assertClean(String text, Object place) {
        assertThat(text).as(place.toString()).doesNotContainIgnoringCase(MARKER).doesNotContain(SECRET);
    }

    /** Builds a plugin with the rule {@code own}, whose class has these members besides its name. */
    public void installRule(String members) throws IOException {
        sync.write(
                "own/Own.java",
                "import dev.recordferry.model.*; public class Own implements dev.recordferry.api.MaskRule {"
                        + " public String name() { return \"own\"; } " + members + " }");
        sync.write("own/META-INF/services/dev.recordferry.api.MaskRule", "Own");
        Plugin.build(sync.folder.resolve("own"), sync.folder);
    }
}
