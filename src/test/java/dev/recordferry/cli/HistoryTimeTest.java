package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.SettingsException;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryTimeTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-31",
                "2026/1/31 0:00",
                "2026-01-31t00:00:00z",
                "2026-01-31 00:00:00.000000 UTC",
                "2026-01-31 01:00:00+01",
                "2026-01-30T18:30-0530",
                " 2026-01-31 01:00 Europe/Berlin "
            })
    void readsTheUsualSpellings(String text) {
        assertThat(HistoryTime.parse(text)).isEqualTo("2026-01-31T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"now,0", "90s,90", "1.5h,5400", "30D,2592000", "2 weeks ago,1209600"})
    void readsAges(String text, long seconds) {
        Instant earliest = Instant.now().minusSeconds(seconds);
        assertThat(HistoryTime.parse(text)).isBetween(earliest, Instant.now().minusSeconds(seconds));
    }

    @ParameterizedTest
    @ValueSource(strings = {"01/02/2026", "2026-02-30", "2026-01-31 25:00", "2026-01-31 Mars", "30", "5ms", "3 months"})
    void refusesWhatIsUnclear(String text) {
        assertThatThrownBy(() -> HistoryTime.parse(text))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(text);
    }
}
