package dev.recordferry.config.file;

import static dev.recordferry.config.Sample.EXPORTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskSettingsTest {
    private static final String MASK_FILE = EXPORTER + "maskFile=masks.properties";
    private static final String OTHER = "recordferry.exporters.other.";
    private static final String[] SHARED = {
        MASK_FILE,
        OTHER + "database=shop",
        OTHER + "storage=box",
        OTHER + "pathPrefix=other",
        OTHER + "maskFile=./masks.properties",
        OTHER + "mask.*.note=text"
    };

    private Sample sample;
    private Path file;

    @BeforeEach
    void inFolder(@TempDir Path folder) {
        sample = new Sample(folder);
        file = folder.resolve("masks.properties");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "email",
                "value()",
                "value(a #b)",
                "value(#fff)",
                "value(a=b:c\\)",
                "value(:-()",
                "value(${name})",
                "value(Dear {{name}})",
                "value({{1,2},{3,4}})",
                "value({\"a\": {\"b\": \"c\"}})",
                "part(^@([^:]+):, username)",
                "part((\\w+) #(\\d{1,3})\\\\=, hash)",
                "part(\\{\\{(.*)}}, value(x #y))"
            })
    void aRuleSurvivesTheFileWithOrWithoutAComment(String rule) {
        for (String comment : List.of("", "  # looks personal (by name, mostly)", " #{{x}} \\")) {
            assertThat(lines(sample.exporter(EXPORTER + "mask.t.c=" + rule + comment)))
                    .containsExactly("t c=" + rule);
        }
    }

    @Test
    void aRuleTakesPlaceholders() {
        assertThat(lines(sample.exporter(
                        "who=Ann",
                        EXPORTER + "mask.t.a=value({{who}})",
                        EXPORTER + "mask.t.b={{env:NO_SUCH_RULE:null}} # why",
                        EXPORTER + "mask.t.c=value({{env:NO_SUCH_TEXT:x}})")))
                .containsExactly("t a=value(Ann)", "t b=null", "t c=value(x)");
    }

    @Test
    void anAtSignNamesARowGroupOnlyWhereThereAreGroups() {
        assertThat(lines(sample.exporter(EXPORTER + "mask.t.a@b=hash", EXPORTER + "mask.t.doc/x@y=hash")))
                .containsExactly("t a@b=hash", "t doc/x@y=hash");
        String group = EXPORTER + "tables.t.rows.Type=kind = 'a'";
        assertThat(lines(sample.exporter(
                        group,
                        EXPORTER + "mask.t.*@TYPE=keep",
                        EXPORTER + "mask.t.@type=hash",
                        EXPORTER + "mask.t.doc/@type=hash",
                        EXPORTER + "mask.t.doc/@type@type=keep")))
                .containsExactly("t * in type=keep", "t @type=hash", "t doc/@type=hash", "t doc/@type in type=keep");
        assertThat(sample.refusal(group, EXPORTER + "mask.t.a@typ=hash"))
                .contains("line 2", "no row group typ", "write ?");
    }

    @Test
    void readsTheLocaleAndWhatNewColumnsDo() {
        MaskSettings masks = sample.exporter(EXPORTER + "maskLocale=PT_br", EXPORTER + "newColumns=Withhold")
                .masks();
        assertThat(masks.locale()).isEqualTo(Locale.forLanguageTag("pt-BR"));
        assertThat(masks.withholdNewColumns()).isTrue();
        assertThat(sample.refusal(EXPORTER + "maskLocale=german", EXPORTER + "newColumns=keep"))
                .contains("no word lists", "stop or withhold");
    }

    @ParameterizedTest
    @ValueSource(strings = {"maskFile=m", "maskSecret=0123456789abcdef", "newColumns=withhold", "tables.t.rows.g=a"})
    void noKindOfMaskingGoesWithACopyDown(String line) {
        assertThat(sample.refusal(EXPORTER + line, EXPORTER + "earliestDate=2020-01-01"))
                .contains("cannot go with masks");
    }

    @Test
    void readsAMaskFileAsPeopleSaveIt() throws IOException {
        Files.writeString(
                file,
                "\ufeffusers.a = EMAIL  \r\n\r\n# why\r\n  " + EXPORTER + "mask.users.b=name  # pasted\r\n"
                        + "Mask.users.c@staff=keep\r\ntables.users.rows.staff=admin\r\nmask.d=null\r\nbilling.card.e/f.g=hash");
        assertThat(lines(sample.exporter(MASK_FILE, EXPORTER + "mask.users.a=email # the same")))
                .containsExactly(
                        "users a=email",
                        "users b=name",
                        "users c in staff=keep",
                        "mask d=null",
                        "billing.card e/f.g=hash");
    }

    @Test
    void mistakesNameTheMaskFileAndItsLine() throws IOException {
        Files.writeString(
                file,
                "users.a=keep\nusers.b\nemail=email\nusers.c=two words\n" + EXPORTER + "maskSecret=hunter2\n" + OTHER
                        + "mask.users.d=keep\n");
        assertThat(sample.refusal(MASK_FILE, EXPORTER + "mask.users.a=email"))
                .contains("6 mistakes", "another value on line 2 of the settings", "No exporter named other")
                .contains(List.of(1, 2, 3, 4, 5, 6).stream()
                        .map(n -> "line " + n + " of " + file)
                        .toList())
                .doesNotContain("hunter2");
    }

    @Test
    void setBeatsTheMaskFile() throws IOException {
        Files.writeString(file, "users.a=keep");
        assertThat(lines(sample.load(Map.of("exporters.out.mask.users.a", "email"), MASK_FILE)
                        .exporters()
                        .get("out")))
                .containsExactly("users a=email");
    }

    @Test
    void aMissingFileStopsOnlyAnExport() {
        MaskSettings masks = sample.exporter(MASK_FILE).masks();
        assertThatThrownBy(masks::requireFile).hasMessageContainingAll(file.toString(), "check --write-masks");
    }

    @Test
    void newLinesJoinTheirTablesAndChangeNothingElse() throws IOException {
        Path real = Files.writeString(
                file.resolveSibling("real"), "\ufeffUsers.a=value(x\\\r\n  y)  \r\n\r\n# Orders\r\norders.a=keep");
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-rw----"));
        Files.createSymbolicLink(file, real);
        Map<String, String> masks = Map.of("users.b", "name  # why", "mask.t.c", "hash", "orders.b/x\\ y", "keep");

        assertThat(add(masks, MASK_FILE)).isEqualTo(3);
        assertThat(add(masks, MASK_FILE)).isZero();

        assertThat(Files.readString(real))
                .isEqualTo(
                        "\ufeffUsers.a=value(x\\\r\n  y)  \r\nusers.b=name  # why\r\n\r\n# Orders\r\norders.a=keep\r\n"
                                + "orders.b/x\\ y=keep\r\n\r\n" + EXPORTER + "mask.mask.t.c=hash\r\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-rw----");
    }

    @Test
    void aSharedFileDoesNotOverruleAnotherExportersOwnLines() {
        add(Map.of("users.email", "email", "users.note", "keep"), SHARED);

        Map<String, ExporterSettings> exporters = sample.load(SHARED).exporters();
        assertThat(lines(exporters.get("out"))).containsExactly("users email=email", "users note=keep");
        assertThat(lines(exporters.get("other"))).containsExactly("users email=email", "* note=text");
    }

    private int add(Map<String, String> masks, String... settings) {
        Map<String, ExporterSettings> exporters = sample.load(settings).exporters();
        return new MaskFileWriter(exporters.get("out"), exporters.values())
                .add(new TreeMap<>(masks))
                .size();
    }

    private static List<String> lines(ExporterSettings exporter) {
        return exporter.masks().entries().stream()
                .map(entry -> entry.tables() + " " + entry.column() + entry.path()
                        + (entry.group() == null ? "" : " in " + entry.group()) + "=" + entry.rule())
                .toList();
    }
}
