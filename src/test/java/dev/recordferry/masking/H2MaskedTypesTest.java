package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class H2MaskedTypesTest extends MaskedSyncTest {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Test
    void geometryKeepsItsTypeAndSridAndEveryTypeHasABlank() {
        source.run("""
                CREATE DOMAIN wait AS interval day to second;
                CREATE TABLE t (id int PRIMARY KEY, shape geometry(multipoint z, 4326), a wait, b interval year to month,
                  c time with time zone, d row(x int, y varchar), e enum('x', 'y'), f int array, g decfloat, h json, i interval minute to second);
                INSERT INTO t VALUES (1, 'SRID=4326;MULTIPOINT Z((13.4 52.5 30), (1 1 1))', INTERVAL '-1 02:03:04.5' DAY TO SECOND,
                  INTERVAL '1-2' YEAR TO MONTH, '01:02:03+04', ROW(1, 'canary'), 'y', ARRAY[1], 1.5, JSON '"canary"', INTERVAL '1:02' MINUTE TO SECOND)""");
        mask("t.*=blank", "t.id=keep", "t.shape=coordinate");

        ferryMasked();

        assertThat(target.value("SELECT CAST(shape AS varchar) FROM t"))
                .matches("SRID=4326;MULTIPOINT Z \\(\\([2-8]\\d\\.\\d+ [1-46-8]\\d\\.\\d+ 0\\)\\)");
    }
}
