package dev.recordferry.backfill.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class KeysetPositionTest {
    @Test
    void aPositionComesBackAsItWasSaved() {
        KeysetPosition position = new KeysetPosition(List.of(
                "a:\"ü",
                (short) 1,
                2,
                3L,
                BigInteger.TEN.pow(20),
                new BigDecimal("1.50"),
                0.1f,
                0.1,
                true,
                new UUID(1, 2),
                LocalDate.MAX,
                LocalDateTime.MIN,
                OffsetDateTime.MAX,
                new byte[] {0, -1}));

        assertThat(KeysetPosition.parse(position.json()).sameAs(position)).isTrue();
    }
}
