package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MariaDbMaskingTest extends MaskingContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Test
    void maskedIntegersFitUnsignedAndMediumTypes() {
        source.run(
                "CREATE TABLE t (id bigint unsigned PRIMARY KEY, a tinyint unsigned, b mediumint, c int unsigned, d bigint unsigned); INSERT INTO t "
                        + values(
                                50,
                                "(18446744073709551615 - %d, 255 - %d, 8388607 - %d, 4294967295 - %d, 9223372036854775800 + CAST(%d AS UNSIGNED))"));
        mask("t.id=hash", "t.a=digits", "t.b=digits", "t.c=digits", "t.d=number");

        ferryMasked();

        assertThat(target.value("SELECT COUNT(DISTINCT a), COUNT(DISTINCT d), SUM(id > 18446744073709551000) FROM t"))
                .isEqualTo("50|50|0");
    }
}
