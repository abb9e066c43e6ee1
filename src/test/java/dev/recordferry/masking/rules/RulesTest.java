package dev.recordferry.masking.rules;

import static dev.recordferry.model.DataType.Kind.DATE;
import static dev.recordferry.model.DataType.Kind.DECIMAL;
import static dev.recordferry.model.DataType.Kind.INTEGER;
import static dev.recordferry.model.DataType.Kind.JSON;
import static dev.recordferry.model.DataType.Kind.TEXT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.table.ColumnMask;
import dev.recordferry.masking.table.RowMasker;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class RulesTest {
    private static final Rules RULES = new Rules("only-for-tests-0123456789abcdef", Locale.ENGLISH);

    private static ValueType form(DataType.Kind kind, Integer size, Integer scale) {
        return new ValueType(new DataType("type", kind, size, scale, false), "postgresql", List.of(), false);
    }

    private static String mask(String rule, DataType.Kind kind, Integer size, String value) {
        return RULES.forValue(rule, form(kind, size, null)).mask().apply(value);
    }

    private static String json(String document, String... pathsAndRules) {
        SortedMap<String, String> rules = new TreeMap<>();
        for (String line : pathsAndRules) {
            rules.put(StringUtils.substringBefore(line, '='), StringUtils.substringAfter(line, '='));
        }
        ValueType form = form(JSON, null, null);
        return RULES.forColumn(rules, Column.of("doc", form.dataType()), form, form)
                .mask()
                .apply(document);
    }

    /** If these change, so must the version in {@link Rules}, or targets would hold a mixture. */
    @Test
    void resultsAreTheSameOnEveryHost() {
        assertThat(Stream.of("email", "name", "address", "phone", "text", "hash", "uuid", "ip", "digits", "date")
                        .map(rule -> mask(rule, TEXT, null, "1987-06-05"))
                        .collect(joining("|")))
                .isEqualTo(
                        "tommie.will.ep24l4x7lpbzb@example.org|Tommie Will|201 Ward Forges, Carmeloberg, VT 55627|+1-774-555-0178|beatae sol"
                                + "|1c85ebfdf8be69e40bd215f497feda36|1c85ebfd-f8be-49e4-8bd2-15f497feda36|10.54.218.254|3838-72-39|1987-07-01");
        assertThat(new Rules("another-secret-0123456789", Locale.ENGLISH)
                        .forValue("hash", form(TEXT, null, null))
                        .mask()
                        .apply("a"))
                .isNotEqualTo(mask("hash", TEXT, null, "a"));
    }

    @Property(tries = 300)
    void anyTextFitsAnySize(
            @ForAll @StringLength(min = 1, max = 40) String value, @ForAll @IntRange(min = 40, max = 60) int size) {
        for (String rule :
                List.of("email", "name", "phone", "address", "ip", "uuid", "text", "hash", "date", "number")) {
            assertThat(mask(rule, TEXT, size, value))
                    .as(rule)
                    .hasSizeBetween(1, size)
                    .doesNotEndWith(" ");
        }
        for (String rule : List.of("name", "first_name", "address", "text", "hash")) {
            assertThat(mask(rule, TEXT, size - 39, value)).as(rule).hasSizeBetween(1, size - 39);
        }
    }

    @Property(tries = 200)
    void theHashReadsEveryByte(
            @ForAll @IntRange(min = 1, max = 3000) int length, @ForAll @IntRange(min = 0) int place) {
        StringBuilder other = new StringBuilder("a".repeat(length));
        other.setCharAt(place % length, 'b');
        assertThat(Stream.of("a".repeat(length), other.toString(), "a".repeat(length) + "\0")
                        .map(RULES.keys()::hash))
                .doesNotHaveDuplicates();
    }

    @Test
    void everySmallintGetsAnother() {
        for (String rule : List.of("number", "digits", "hash")) {
            Set<Short> results = new HashSet<>();
            for (int value = Short.MIN_VALUE; value <= Short.MAX_VALUE; value++) {
                short masked = Short.parseShort(mask(rule, INTEGER, 16, Integer.toString(value)));
                results.add(masked);
                assertThat(masked != value || value == 0 || value == -1)
                        .as("%s of %d", rule, value)
                        .isTrue();
            }
            assertThat(results).hasSize(1 << 16);
        }
    }

    @Property(tries = 500)
    void integersKeepTheirSignAndSize(@ForAll long value) {
        String text = Long.toString(value);
        assertThat(mask("digits", INTEGER, 64, text)).hasSameSizeAs(text);
        assertThat(Long.signum(Long.parseLong(mask("hash", INTEGER, 64, text)))).isEqualTo(Long.signum(value));
        assertThat(Math.abs(Long.parseLong(mask("number", INTEGER, 64, text)) - value))
                .isLessThanOrEqualTo(Math.max(8, Math.abs(value / 4)));
    }

    @Property(tries = 300)
    void decimalsKeepScaleAndPrecision(@ForAll @IntRange(min = -99_999, max = 99_999) int cents) {
        BigDecimal value = BigDecimal.valueOf(cents, 2);
        for (String rule : List.of("number", "digits")) {
            String masked = RULES.forValue(rule, form(DECIMAL, 5, 2)).mask().apply(value.toPlainString());
            assertThat(masked).matches("-?(0|[1-9]\\d{0,2})\\.\\d\\d");
            assertThat(new BigDecimal(masked).signum()).isEqualTo(value.signum());
        }
    }

    @Test
    void digitsKeepThePatternInAnyScriptAndLength() {
        assertThat(IntStream.range(0, 1000)
                        .mapToObj(n -> mask(
                                "digits",
                                TEXT,
                                null,
                                "A-" + Integer.toString(1000 + n).substring(1))))
                .doesNotHaveDuplicates()
                .allMatch(masked -> masked.matches("A-\\d{3}"));
        assertThat(mask("digits", TEXT, null, "٠١٢-٣"))
                .matches("[٠-٩]{3}-[٠-٩]")
                .isNotEqualTo("٠١٢-٣");
        assertThat(mask("digits", TEXT, null, "7".repeat(100))).hasSize(100).doesNotContain("7".repeat(9));
    }

    @Test
    void everyDayGetsAnotherNearby() {
        Set<LocalDate> results = new HashSet<>();
        LocalDate.of(1900, 1, 1).datesUntil(LocalDate.of(2100, 1, 1)).forEach(day -> {
            String masked = mask("date", DATE, null, day.toString());
            assertThat(mask("date", DATE, null, day.toString()))
                    .as("when it is remembered")
                    .isEqualTo(masked);
            assertThat(Math.abs(ChronoUnit.DAYS.between(day, LocalDate.parse(masked))))
                    .isBetween(1L, 255L);
            assertThat(results.add(LocalDate.parse(masked))).isTrue();
        });
    }

    @Property(tries = 100)
    void aUuidKeepsItsVersionInEitherType(@ForAll long high, @ForAll long low) {
        UUID id = new UUID(high, low);
        String masked = mask("uuid", DataType.Kind.UUID, null, id.toString());
        assertThat(masked).isNotEqualTo(id.toString()).isEqualTo(mask("uuid", TEXT, null, id.toString()));
        assertThat(UUID.fromString(masked).version()).isEqualTo(id.version());
    }

    @Test
    void jsonKeepsAllElseLetterForLetter() {
        assertThat(json(
                        "{ \"a\" :\"x\\\"\",\n\"\\u0061\": 7 , \"A\":null,\"b\":1E2, \"c\":{\"a\":\"é\"}}",
                        "/a=value(-)"))
                .isEqualTo("{ \"a\" :\"-\",\n\"\\u0061\": \"-\" , \"A\":null,\"b\":1E2, \"c\":{\"a\":\"é\"}}");
        assertThat(json(" 12 ", "=value(1)", "/x=keep")).isEqualTo(" 1 ");
    }

    @Test
    void aPathHoldsForAllBelowItAndForEachElement() {
        String document = "{'a':[{'b':'x','c':'y'},[{'b':{'d':['x',true]}}]]}".replace('\'', '"');
        Map.of(
                        "/a/b=value(-)", "{'a':[{'b':'-','c':'y'},[{'b':{'D':['-',null]}}]]}",
                        "/a/*/b=null", "{'a':[{'b':null,'c':'y'},[{'b':null}]]}",
                        "/a/0/c=null", "{'a':[{'b':'x','c':null},[{'b':{'d':['x',true]}}]]}",
                        "/a=value(-) /a/c=keep", "{'a':[{'c':'y','B':'-'},[{'B':{'D':['-',null]}}]]}")
                .forEach((rules, masked) -> assertThat(json(document, rules.split(" ", -1)))
                        .isEqualTo(masked.replace('\'', '"')
                                .replace("B", mask("username", TEXT, null, "b"))
                                .replace("D", mask("username", TEXT, null, "d"))));
    }

    @Test
    void keysUnderARuleAreMaskedUnlessALineNamesThem() {
        String ann = mask("username", TEXT, null, "ann\"");
        assertThat(json(
                        "{\"a\":{ \"ann\\\"\":{\"ok\":\"x\"} ,\n\"to\":{\"b\":1}},\"z\":1}",
                        "/a=value(-)",
                        "/a/to/b=keep",
                        "/a/*/ok=keep"))
                .isEqualTo("{\"a\":{ \"to\":{\"b\":1} ,\n\"" + ann + "\":{\"ok\":\"x\"}},\"z\":1}");
    }

    @Test
    void deepAndLongDocumentsAreNoTrouble() {
        assertThat(json("[".repeat(5000) + "{\"a\":\"" + "x".repeat(100_000) + "\"}" + "]".repeat(5000), "/a=null"))
                .isEqualTo("[".repeat(5000) + "{\"a\":null}" + "]".repeat(5000));
    }

    @Test
    void keysAndDroppedRowsAreMaskedLikeWholeRows() {
        DataType text = DataType.of("text", TEXT);
        Table table = Table.of(
                        new TableName("public", "t"),
                        List.of(Column.of("a", text), Column.of("b", text), Column.of("c", text)),
                        List.of())
                .withKey(List.of("c", "a"));
        ColumnMask hashed = new ColumnMask(
                "c", new TreeMap<>(Map.of("", "hash")), RULES.forValue("hash", form(TEXT, null, null)), false);
        Row row = new Row(Layout.ofRows(table), Lines.join(List.of("1", "2", "x\ty")));
        Row key = new Row(Layout.ofKeys(table), row.keyLine());
        row.drop();

        try (Scratch scratch = new Scratch()) {
            RowMasker masker = new TableMask(table, table, Map.of("c", hashed), List.of(), RULES).masker(scratch);
            masker.mask(new Batch(table.name(), Operation.UPSERT, List.of(row)));
            masker.mask(new Batch(table.name(), Operation.DELETE, List.of(key)));
        }

        assertThat(key.key().values())
                .isEqualTo(row.key().values())
                .containsExactly(mask("hash", TEXT, null, "x\ty"), "1");
        assertThat(row.changed()).isFalse();
    }
}
