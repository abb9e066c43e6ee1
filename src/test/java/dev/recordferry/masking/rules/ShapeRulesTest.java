package dev.recordferry.masking.rules;

import static dev.recordferry.model.DataType.Kind.DECIMAL;
import static dev.recordferry.model.DataType.Kind.FLOAT;
import static dev.recordferry.model.DataType.Kind.INTEGER;
import static dev.recordferry.model.DataType.Kind.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

/** The rules that keep a value's shape, or give it one that an application accepts. */
class ShapeRulesTest {
    private static final String SECRET = "only-for-tests-0123456789abcdef";
    private static final Rules RULES = new Rules(SECRET, Locale.ENGLISH);
    private static final Rules OTHER_HOST = new Rules(SECRET, Locale.ENGLISH);
    private static final String MATRIX = "part(^@([^:]+):, username)";

    private static ValueType form(DataType.Kind kind, Integer size, Integer scale) {
        return new ValueType(new DataType("type", kind, size, scale, false), "postgresql", List.of(), false);
    }

    private static CompiledRule masker(ValueType form, Map<String, String> byPath) {
        return RULES.forColumn(new TreeMap<>(byPath), Column.of("c", form.dataType()), form, form);
    }

    private static String mask(String rule, ValueType form, String value) {
        return masker(form, Map.of("", rule)).mask().apply(value);
    }

    private static String mask(String rule, String value) {
        return mask(rule, form(TEXT, null, null), value);
    }

    @Test
    void resultsAreTheSameOnEveryHost() {
        assertThat(String.join(
                        "|",
                        Stream.of("username", "url", "company", "city", "characters", "coordinate")
                                .map(rule -> mask(rule, "lat 51.5074"))
                                .toList()))
                .isEqualTo(
                        "monet7dek5thj2zy|https://example.com/dek5thj2zyvgm|Oberbrunner Inc|Port Herlindaland|bcz 36.0994|lat 37.3042");
    }

    @Property(tries = 300)
    void anyTextFitsAndGetsOneResult(
            @ForAll @StringLength(min = 1, max = 21) String value, @ForAll @IntRange(min = 21, max = 40) int size) {
        ValueType form = form(TEXT, size, null);
        for (String rule :
                List.of("username", "url", "company", "city", "characters", "coordinate", "part((\\w), email)")) {
            String masked = mask(rule, form, value);
            assertThat(masked)
                    .as(rule)
                    .isEqualTo(OTHER_HOST.forValue(rule, form).mask().apply(value));
            assertThat(form.length(masked)).as(rule).isBetween(1, size);
        }
        assertThat(mask("url", form, value)).matches("https://example\\.com/[a-z2-7]+");
        assertThat(mask("username", form, value)).isEqualTo(mask("username", value));
        assertThat(mask("username", form(TEXT, size - 20, null), value))
                .matches("[a-z][a-z\\d]*")
                .hasSize(Math.min(16, size - 20));
    }

    @Test
    void shortUserNamesStayDistinct() {
        CompiledRule masker = RULES.forValue("username", form(TEXT, 10, null));
        assertThat(masker.distinct()).isEqualTo(CompiledRule.Distinct.BY_HASH);
        assertThat(IntStream.range(0, 100_000)
                        .mapToObj(n -> masker.mask().apply("u" + n))
                        .distinct()
                        .count())
                .isEqualTo(100_000);
    }

    @Test
    void charactersAreOneToOneInAnyScript() {
        List<String> letters = "abcxyzABZéüßÑÿжЖλ李明あ0 -"
                .codePoints()
                .mapToObj(Character::toString)
                .toList();
        List<String> values = letters.stream()
                .flatMap(a -> letters.stream().flatMap(b -> letters.stream().map(c -> a + b + c)))
                .toList();
        assertThat(values.stream()
                        .map(value -> mask("characters", value))
                        .distinct()
                        .count())
                .isEqualTo(values.size());
        assertThat(mask("characters", "Gİ82 west-1234")).matches("[A-Z]{2}\\d\\d [a-z]{4}-\\d{4}");
        assertThat(mask("characters", "sw1a 1aa é")).isEqualToIgnoringCase(mask("characters", "SW1A 1AA É"));
        assertThat(mask("characters", "555-0199")).isEqualTo(mask("digits", "555-0199"));
    }

    @Test
    void noLetterStays() {
        int[] letters = IntStream.range(0, 0x20000).filter(Character::isLetter).toArray();
        int[] masked = mask("characters", new String(letters, 0, letters.length))
                .codePoints()
                .toArray();
        assertThat(IntStream.range(0, letters.length)
                        .filter(i -> masked[i] == letters[i] || !Character.isLetter(masked[i])))
                .isEmpty();
    }

    @Property(tries = 500)
    void coordinatesStayValidAndMoveFar(@ForAll @IntRange(min = -1_800_000_000, max = 1_800_000_000) int scaled) {
        BigDecimal degrees = BigDecimal.valueOf(scaled, 7);
        for (ValueType form :
                List.of(form(DECIMAL, 10, 7), form(DECIMAL, null, null), form(FLOAT, 32, null), form(TEXT, 20, null))) {
            double masked = Double.parseDouble(mask("coordinate", form, degrees.toPlainString()));
            assertThat(masked).isBetween(-85.0, 85.0);
            assertThat(scaled == 0 || Math.abs(masked - degrees.doubleValue()) > 4.9)
                    .isTrue();
        }
        long masked = Long.parseLong(mask("coordinate", form(INTEGER, 32, null), Integer.toString(scaled)));
        assertThat(masked).isBetween(-850_000_000L, 850_000_000L);
        assertThat(scaled == 0
                        || Long.toString(Math.abs(masked)).charAt(0)
                                != Integer.toString(Math.abs(scaled)).charAt(0))
                .isTrue();
    }

    @Test
    void coordinatesFitNarrowTypesAndKeepTheirText() {
        assertThat(mask("coordinate", form(DECIMAL, 3, 2), "9.99")).matches("\\d\\.\\d\\d");
        assertThat(Short.parseShort(mask("coordinate", form(INTEGER, 16, null), "32000")))
                .isPositive();
        assertThat(mask("coordinate", "51.5074, -0.1278")).matches("[1-46-8]\\d\\.\\d{4}, -[2-8]\\d\\.\\d{4}");
        assertThat(mask("coordinate", form(TEXT, 9, null), "(1.5,2.5)")).matches("\\(\\d\\.\\d,\\d\\.\\d\\)");
        assertThat(mask("coordinate", "canary's home, 51.5")).doesNotContain("canary");
    }

    @Test
    void partMasksWhatItsGroupsCapture() {
        String ann = mask("username", "ann");
        assertThat(mask(MATRIX, "@ann:chat.test")).isEqualTo("@" + ann + ":chat.test");
        assertThat(mask(MATRIX, "ann")).isEqualTo(ann);
        assertThat(mask("part(@(\\w{1,9}), USERNAME)", "hi @ann, @ann")).isEqualTo("hi @" + ann + ", @" + ann);
        assertThat(mask("part(((a)(n+))/(x)?([(,)]+), value(<,>))", "ann/(,)!")).isEqualTo("<,>/<,>!");
        assertThat(mask("part(^((?:(\\w)-)+)z, value())", "a-b-z")).isEqualTo("z");
        assertThat(mask("part((\\d*), digits)", "canary")).isEqualTo(mask("characters", "canary"));
        assertThat(mask(MATRIX, form(TEXT, 23, null), "@ann:chat.test")).matches("@\\w{12}:chat\\.test");
        assertThat(mask(
                        MATRIX,
                        new ValueType(form(TEXT, null, null).dataType(), "mysql", List.of(), true),
                        "@Ann:Chat"))
                .isEqualTo("@" + ann + ":Chat");
    }

    @Test
    void aWrongPartIsRefused() {
        Map.of(
                        "part((a))", "a comma and a rule",
                        "part(a, text)", "no group",
                        "part((a, text)", "not valid",
                        "part((?<=a)(b), text)", "not valid",
                        "part((\\w)+, text)", "repeats a group",
                        "part((?:(\\w+),){2}, text)", "repeats a group",
                        "part((a), keep)", "cannot take keep",
                        "part((a), txet)", "no such rule")
                .forEach(
                        (rule, why) -> assertThatThrownBy(() -> mask(rule, "a")).hasMessageContaining(why));
    }

    @Test
    void pathsReachIntoJsonInText() {
        ValueMask mask = masker(form(TEXT, 40, null), Map.of("/by", MATRIX, "/to", "email"))
                .mask();
        assertThat(mask.apply("{\"by\": \"@ann:x\", \"N\": 1}"))
                .isEqualTo("{\"by\": \"@" + mask("username", "ann") + ":x\", \"N\": 1}");
        assertThat(mask.apply("{\"to\": \"canary\", \"n\": 1}")).matches("\\{\"to\": \".{6}\", \"n\": 1}");
        assertThat(Stream.of("canary", "\"canary\"", "8675309", "{} \"canary\"", "{\"a\": \"canary\"", "[canary]")
                        .map(mask::apply))
                .noneMatch(masked -> masked.contains("canary") || masked.contains("8675309"));
    }

    @Test
    void theLocalePicksTheWordsAndTheFingerprint() {
        ValueType form = form(TEXT, 7, null);
        Rules japanese = new Rules(SECRET, Locale.JAPANESE);
        for (String rule : List.of("name", "first_name", "last_name", "address", "city", "company", "text")) {
            CompiledRule masker = japanese.forValue(rule, form);
            assertThat(masker.basis()).isNotEqualTo(RULES.forValue(rule, form).basis());
            assertThat(IntStream.range(0, 50).mapToObj(n -> masker.mask().apply("value " + n)))
                    .as(rule)
                    .allMatch(masked -> masked.length() <= 7 && masked.indexOf(0xfffd) < 0)
                    .anyMatch(masked -> masked.chars().anyMatch(c -> c > 0x3000));
        }
        for (String rule : List.of("email", "username")) {
            assertThat(japanese.forValue(rule, form(TEXT, null, null)).mask().apply("a"))
                    .isEqualTo(mask(rule, "a"));
        }
    }

    @Test
    void aLocaleWithFewWordsStillMasks() {
        assertThat(new Rules(SECRET, Locale.forLanguageTag("be"))
                        .forValue("city", form(TEXT, null, null))
                        .mask()
                        .apply("a"))
                .isNotEmpty();
        assertThat(new Rules(SECRET, Locale.forLanguageTag("id"))
                        .forValue("address", form(TEXT, 1, null))
                        .mask()
                        .apply("J"))
                .hasSize(1);
    }
}
