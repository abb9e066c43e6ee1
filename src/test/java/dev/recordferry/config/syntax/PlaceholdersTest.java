package dev.recordferry.config.syntax;

import static dev.recordferry.config.Sample.DATABASE;
import static dev.recordferry.config.Sample.EXPORTER;
import static dev.recordferry.config.Sample.STORAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.PerTable;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.Sample;
import dev.recordferry.config.Secret;
import dev.recordferry.config.StorageSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlaceholdersTest {
    private Sample sample;

    @BeforeEach
    void useFolder(@TempDir Path folder) {
        sample = new Sample(folder);
    }

    private static final String PROPERTY = "recordferry.test.value";

    @Test
    void valuesComeFromTheEnvironmentDefaultsAndOtherKeys() {
        PipelineSettings pipeline = sample.pipeline(
                "db.host={{env:RECORDFERRY_UNSET:{{sys:recordferry.unset:db.test}}}}",
                DATABASE + "url=jdbc:postgresql://{{db.host}}:{{db.port:5433}}/{{" + EXPORTER + "pathPrefix}}",
                DATABASE + "password={{env:PATH}} # any variable will do",
                STORAGE + "url=data\\{{db.host}}");

        assertThat(pipeline.database().address()).isEqualTo("jdbc:postgresql://db.test:5433/nightly");
        assertThat(pipeline.database().password()).isEqualTo(new Secret(System.getenv("PATH")));
        assertThat(pipeline.storage())
                .isEqualTo(new StorageSettings.Directory("box", sample.folder().resolve("data/db.test")));
    }

    @Test
    void aPlaceholderWorksInsideSqlQuotes() {
        assertThat(sample.exporter("site=north", EXPORTER + "tables.t.where=site = '{{site}}'")
                        .where()
                        .entries())
                .extracting(PerTable.Entry::value)
                .containsExactly("site = 'north'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2{{env:PATH}}",
                "hunter2{{",
                "}}hunter2\\",
                " \\\\hunter2 # $1 ",
                "'hunter2?nested=false'",
                "hunter2\uFFFF0\uFFFF"
            })
    void whatComesFromOutsideIsLiteralAndNeverQuoted(String secret) {
        System.setProperty(PROPERTY, secret);
        try {
            String helper = "secret={{sys:" + PROPERTY + "}}";
            assertThat(sample.pipeline(helper, DATABASE + "password={{secret}}")
                            .database()
                            .password())
                    .isEqualTo(new Secret(secret));
            assertThat(sample.refusal(
                            helper,
                            DATABASE + "url={{secret}}",
                            EXPORTER + "jobs={{secret}}",
                            EXPORTER + "storage={{secret}}",
                            DATABASE + "user={{{{secret}}}}"))
                    .contains("4 mistakes")
                    .doesNotContain("hunter2");
        } finally {
            System.clearProperty(PROPERTY);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {{env:RECORDFERRY_UNSET}}             | variable RECORDFERRY_UNSET is not set
            {{sys:recordferry.unset}}             | -Drecordferry.unset=
            {{nowhere}}                           | {{nowhere}} names no key
            {{base64:bWU=}}                       | {{base64}} names no key
            {{env:PATH}                           | do not make placeholders
            {{recordferry.databases.shop.user}}   | in a circle
            """)
    void aBadPlaceholderIsExplained(String value, String cause) {
        assertThat(sample.refusal(DATABASE + "user=" + value)).contains("line 1", cause);
    }

    @Test
    void placeholdersCannotGrowWithoutLimit() {
        List<String> lines = new ArrayList<>(List.of(DATABASE + "user={{k0}}", "k15=x"));
        for (int i = 0; i < 15; i++) {
            lines.add("k" + i + "=" + ("{{k" + (i + 1) + "}}").repeat(10));
        }

        assertThat(sample.refusal(lines.toArray(String[]::new))).contains("longer than");
    }
}
