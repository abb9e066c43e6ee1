package dev.recordferry.database.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.model.DataType;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueTextTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"{}", "{a,NULL,\"null\",\"\"}", "[0:1][2:3]={{1,2},{3,4}}", "{\"a,b\",\"}{\",\"\\\"\\\\\"}"})
    void anArraySurvivesParsingAndFormatting(String array) {
        assertThat(ArrayText.map(array, ',', element -> element)).isEqualTo(array);
    }

    @Test
    void replacedElementsAreQuotedForTheArraysDelimiter() {
        assertThat(ArrayText.map("{a,b;NULL;c}", ';', element -> element.equals("c") ? null : element + ";"))
                .isEqualTo("{\"a,b;\";NULL;NULL}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "secret", "{secret", "{\"secret}", "{{secret}", "{\"secret\"x}"})
    void aMalformedArrayIsRefusedWithoutQuotingIt(String array) {
        assertThatThrownBy(() -> ArrayText.map(array, ',', element -> element))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("secret");
    }

    @Test
    void anArrayBecomesJson() {
        assertThat(ArrayText.toJson("{{1.5,NULL},{NaN,-2}}", DataType.Kind.FLOAT))
                .isEqualTo("[[1.5,null],[\"NaN\",-2]]");
    }

    @Test
    void onlyTheEscapesOfJsonAreInLowerCase() {
        assertThat(JsonStrings.quote("A\037\\u001F\n")).isEqualTo("\"A\\u001f\\\\u001F\\n\"");
    }

    @ParameterizedTest
    @CsvSource({"0.00010, 0.0001", "0.000015, 1.5e-05", "999999, 999999", "-1000000, -1e+06", "12E99, 1.2e+100"})
    void aFloatHasAnExponentOnlyIfItIsVeryLargeOrSmall(BigDecimal number, String text) {
        assertThat(FloatText.format(number, 6)).isEqualTo(text);
    }
}
