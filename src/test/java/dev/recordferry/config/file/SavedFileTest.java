package dev.recordferry.config.file;

import static dev.recordferry.config.Sample.DATABASE;
import static dev.recordferry.config.Sample.EXPORTER;
import static dev.recordferry.config.Sample.IMPORTER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.HttpSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.PerTable;
import dev.recordferry.config.Sample;
import dev.recordferry.config.Secret;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.syntax.PropertiesText;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SavedFileTest {
    private Sample sample;

    @BeforeEach
    void useFolder(@TempDir Path folder) {
        sample = new Sample(folder);
    }

    @Test
    void aQuotedTokenAndValuesPastedWithNoBreakSpacesMeanWhatTheyShow() {
        Settings settings = sample.load(
                "recordferry.http.port=8089\u00a0",
                "recordferry.http.token=\"0123456789abcdef\" \u00a0",
                "recordferry.notify.url=\u00a0https://chat.test/hook\u00a0#\u00a0ops",
                EXPORTER + "maskSecret=0123456789abcdef",
                EXPORTER + "mask.t.a=email\u00a0\u00a0#\u00a0holds email addresses",
                EXPORTER + "mask.t.b=value(x\u00a0#1)\u00a0# a constant");

        assertThat(settings.http()).contains(new HttpSettings("127.0.0.1", 8089, new Secret("0123456789abcdef")));
        assertThat(settings.notifyUrl()).contains(new Secret("https://chat.test/hook"));
        assertThat(settings.exporters().get("out").masks().entries())
                .extracting(MaskSettings.Entry::rule)
                .containsExactly("email", "value(x\u00a0#1)");
    }

    @Test
    void aShellVariableInQuotesDoesNotBecomeTheToken() {
        assertThatThrownBy(() ->
                        sample.load("recordferry.http.port=8089", "recordferry.http.token=\"${RECORDFERRY_TOKEN}\""))
                .hasMessageContaining("Write {{env:NAME}}");
    }

    @Test
    void marksLineEndsSpacesCaseQuotesAndCommentsChangeNothing() {
        Settings clean = sample.load(
                EXPORTER + "enabled=false",
                EXPORTER + "excludedTypes=a,b,!c",
                EXPORTER + "cron=0 0 4 ? * FRI#3",
                EXPORTER + "pathPrefix=größe",
                IMPORTER + "onConflict=sourceWins",
                DATABASE + "password=pw");
        String saved = Sample.text(
                "RecordFerry.Exporters.out.ENABLED : False",
                "  # a comment \\",
                "! another",
                EXPORTER + "excludedtypes = \"a\", 'b', \\",
                "   !c, # not d",
                EXPORTER + "cron='0 0 4 ? * fri#3' # monthly",
                EXPORTER + "pathPrefix=/größe/\t#note",
                IMPORTER + "onConflict=\"SOURCEWINS\"",
                DATABASE + "password=pw");

        Path file = sample.write(("\uFEFF" + saved.replace("\n", " \t\r\n")).getBytes(UTF_8));

        assertThat(SettingsFile.load(file, Map.of())).isEqualTo(clean);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"a\\b", "a\\\\n\\u0041", "ends\\", "\"quoted\"", "#first", "a#b", "a=b:c", "a}}b", "$x${y}"})
    void aPasswordIsTakenAsWritten(String password) {
        for (String next : List.of("", "! comment", "# comment", " " + DATABASE + "user=me")) {
            assertThat(sample.pipeline(DATABASE + "password=" + password, next)
                            .database()
                            .password())
                    .isEqualTo(new Secret(password));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "code ~ '^\\d+$'",
                "\"Active\"",
                "'a' = 'a'",
                "room = 'No # 1 -- east'",
                "doc #>> '{a,b}' = 'x'",
                "doc @> '{\"a\":{\"b\":1}}'"
            })
    void aConditionIsTakenAsWritten(String condition) {
        assertThat(sample.exporter(EXPORTER + "tables.t.where=" + condition)
                        .where()
                        .entries())
                .extracting(PerTable.Entry::value)
                .containsExactly(condition);
    }

    @Test
    void aConditionMaySpanLinesAndAKeyMayHoldASpace() {
        PerTable.Entry<String> entry = sample.importer(IMPORTER + "tables.Order\\ Lines.keep=a = 1 AND \\", "    b = 2")
                .keep()
                .entries()
                .get(0);

        assertThat(entry.tables()).hasToString("Order Lines");
        assertThat(entry.value()).isEqualTo("a = 1 AND b = 2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            exporters.out.tables.t.where=id > 5 # recent    | A comment cannot follow
            exporters.out.tables.t.where=id > 5 -- recent   | A comment cannot follow
            exporters.out.tables.t.where=a ~ '\\\\d'        | Backslashes are not escapes
            importers.in.tables.t.keep=a = 'Jos\\u00e9'     | Backslashes are not escapes
            databases.shop.url=jdbc\\:h2\\:mem\\:x          | Backslashes are not escapes
            databases.shop.password=${PASSWORD}             | {{env:NAME}}
            storages.box.url=${HOME}/box                    | {{env:NAME}}
            storages.box.url=/data/box #1                   | quote the value
            exporters.out.excludedTypes=a#comment           | a space before its #
            exporters.out.excludedTypes=a;b                 | with commas
            exporters.out.excludedTypes=[a, b]              | with commas
            exporters.out.pathPrefix=a#comment              | cannot hold
            exporters.out.enabled                           | not KEY=VALUE
            """)
    void whatCouldBeMisreadIsRefused(String line, String cause) {
        assertThat(sample.refusal("recordferry." + line)).contains("line 1", cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "x-UTF-16LE-BOM", "windows-1252"})
    void anotherEncodingIsNamedAsTheCause(String encoding) {
        Path file = sample.write(Sample.text(DATABASE + "user=josé").getBytes(Charset.forName(encoding)));

        assertThatThrownBy(() -> SettingsFile.load(file, Map.of()))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("UTF-16", "Save it as UTF-8");
    }

    @Test
    void aFileThatCannotBeReadIsNamed() {
        assertThatThrownBy(() -> SettingsFile.load(sample.folder().resolve("gone.properties"), Map.of()))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("gone.properties", "no such file");
        assertThatThrownBy(() -> SettingsFile.load(sample.folder(), Map.of()))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("Cannot read");
    }

    @Test
    void aCommentNeverSwallowsTheNextLine() {
        assertThat(sample.refusal(EXPORTER + "excludedTypes=a, # logs \\", "    b"))
                .contains("line 2", "not KEY=VALUE");
    }

    @Test
    void sizesAreLimited() {
        assertThat(sample.refusal("#".repeat(PropertiesText.MAX_BYTES))).contains("larger than 1 MB");
        assertThat(sample.refusal(DATABASE + "user=" + "u".repeat(70_000))).contains("longer than 65536");
        assertThat(sample.refusal("k".repeat(500_000) + "=1", "?\n".repeat(149) + "?"))
                .contains("151 mistakes", "and 51 more");
        assertThat(sample.refusal(DATABASE + "url=jdbc:postgresql://" + "h,".repeat(30_000)))
                .contains("JDBC form");
    }
}
