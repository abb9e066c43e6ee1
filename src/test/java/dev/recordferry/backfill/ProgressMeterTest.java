package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProgressMeterTest {
    @Test
    void aProgressLineHasRateAndTimeLeft() {
        assertThat(ProgressMeter.line(250_000, 1_000_000, 2500))
                .isEqualTo("250,000 of 1,000,000 rows (25%), 2,500 rows a second, 5 min left.");
    }
}
