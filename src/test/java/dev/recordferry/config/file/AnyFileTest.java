package dev.recordferry.config.file;

import static dev.recordferry.config.Sample.DATABASE;
import static dev.recordferry.config.Sample.EXPORTER;
import static dev.recordferry.config.Sample.IMPORTER;
import static dev.recordferry.config.Sample.STORAGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.Sample;
import dev.recordferry.config.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Whatever a file holds, it gives settings or a {@link SettingsException}. */
class AnyFileTest {
    private Sample sample;

    @BeforeProperty
    void makeFolder() throws IOException {
        sample = new Sample(Files.createTempDirectory("settings"));
    }

    @AfterProperty
    void removeFolder() throws IOException {
        Files.deleteIfExists(sample.folder().resolve("application.properties"));
        Files.delete(sample.folder());
    }

    @Property(tries = 300)
    void anyBytes(@ForAll byte[] bytes) {
        loadsOrIsRefused(bytes);
    }

    @Property(tries = 2000)
    void anyValuesUnderRealKeys(@ForAll("lines") List<String> lines) {
        loadsOrIsRefused(Sample.text(lines.toArray(String[]::new)).getBytes(UTF_8));
    }

    @Provide
    Arbitrary<List<String>> lines() {
        List<String> keys = new ArrayList<>(List.of(
                "a",
                "",
                "recordferry.",
                "recordferry...",
                EXPORTER,
                EXPORTER + "tables..",
                DATABASE + "url",
                DATABASE + "password"));
        Stream.of("url", "endpoint", "region", "secretKey").forEach(word -> keys.add(STORAGE + word));
        Stream.of(
                        "cron",
                        "timeZone",
                        "earliestDate",
                        "pathPrefix",
                        "excludedTypes",
                        "maxFileSizeMB",
                        "tables.t.where",
                        "tables.t.key")
                .forEach(word -> keys.add(EXPORTER + word));
        Stream.of("maxLag", "sequenceGap", "tables.*.missingParent.c", "tables...columns.c")
                .forEach(word -> keys.add(IMPORTER + word));
        Arbitrary<String> pieces = Arbitraries.of(
                "{{",
                "}}",
                "{{a}}",
                "{{sys:",
                "{{env:",
                "{{}}",
                "\\",
                "\n",
                "\r",
                " ",
                "#",
                "\"",
                "'",
                ",",
                ":",
                ";",
                "/",
                "..",
                "%",
                "@",
                "!",
                "?",
                "$",
                "*",
                "-",
                "h",
                "0",
                "1.5",
                "99999999999999999999",
                "é",
                "\u2028",
                "\uFFFF",
                "jdbc:h2:",
                "jdbc:postgresql://",
                "postgres://",
                "s3://",
                "file:",
                "http://",
                "0 0 ",
                "* * * ",
                "L",
                "2024-01-01",
                "T1:00",
                "+",
                "stop");
        Arbitrary<String> values = pieces.list().ofMaxSize(6).map(list -> String.join("", list));
        return Combinators.combine(Arbitraries.of(keys), values)
                .as((key, value) -> key + "=" + value)
                .list()
                .ofMaxSize(8);
    }

    private void loadsOrIsRefused(byte[] bytes) {
        Path file = sample.write(bytes);
        try {
            assertThat(SettingsFile.load(file, Map.of()).folder()).isEqualTo(sample.folder());
        } catch (SettingsException e) {
            assertThat(e).hasMessageContaining(file.toString());
        }
    }
}
