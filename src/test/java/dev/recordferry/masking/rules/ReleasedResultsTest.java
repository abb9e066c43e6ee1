package dev.recordferry.masking.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;

/** A rule whose results changed would leave a mixture on targets, and one whose fingerprint changed would resend its table. */
class ReleasedResultsTest {
    private static final Rules RULES = new Rules("only-for-tests-0123456789abcdef", Locale.ENGLISH);

    /** Each line has a path, rule, kind, size, scale, whether case is ignored, a value, its mask and the fingerprint. */
    @Test
    void releasedRulesKeepTheirResultsAndFingerprints() throws IOException {
        List<String> lines = IOUtils.resourceToString("/masking/released-results.tsv", UTF_8)
                .lines()
                .toList();
        assertThat(lines).hasSizeGreaterThan(80);
        for (String line : lines) {
            String[] field = line.split("\t", -1);
            DataType type =
                    new DataType("type", DataType.Kind.valueOf(field[2]), number(field[3]), number(field[4]), false);
            ValueType form = new ValueType(type, "postgresql", List.of(), Boolean.parseBoolean(field[5]));
            SortedMap<String, String> byPath = new TreeMap<>(Map.of(field[0], field[1]));
            CompiledRule masker = RULES.forColumn(byPath, Column.of("c", type), form, form);
            assertThat(masker.mask().apply(field[6]) + " " + MaskKeys.digest(byPath + masker.basis()))
                    .as(line)
                    .isEqualTo(field[7] + " " + field[8]);
        }
    }

    private static Integer number(String text) {
        return text.isEmpty() ? null : Integer.valueOf(text);
    }
}
