package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class H2MaskingTest extends MaskingContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    @Test
    void jsonAndArraysKeepTheirSpelling() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, doc json, fixed json, list varchar(40) ARRAY, mood enum('up', 'down'), raw binary(20), f real);
                INSERT INTO t VALUES (1, JSON '{"z": {"who": "canary", "pay": 12.50}, "a": 1}', JSON '1', ARRAY['canary, a', NULL], 'up', X'00', 67108900)""");
        mask("t.doc/z/who=name", "t.doc/z/pay=number", "t.fixed=value({\"bb\": 1, \"a\": [true]})", "t.list=address");
        mask("t.mood=value(down)", "t.raw=hash", "t.f=number");

        ferryMasked();

        assertThat(target.value("SELECT CAST(doc AS varchar), mood FROM t"))
                .matches("\\{\"z\":\\{\"who\":\"\\w+ \\w+\",\"pay\":\\d+\\.\\d\\d},\"a\":1}\\|down");
    }
}
