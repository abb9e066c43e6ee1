package dev.recordferry.database.h2.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long CLOB and BLOB values are bound as streams. */
class LongLobTest extends SyncTest {
    /** Five UTF-16 units, so that a surrogate pair straddles some block's end. */
    private static final String TEXT = "repeat('a\u00e9\u20ac\ud83d\ude00', 250000)";

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder);
    }

    /** A table with a ROW column is loaded by other statements. */
    @ParameterizedTest
    @ValueSource(strings = {"int", "ROW(a int, b varchar)"})
    void longValuesArriveUnchanged(String otherType) {
        source.run("CREATE TABLE t (id int PRIMARY KEY, c clob, b blob, other " + otherType + ")");
        source.run("INSERT INTO t (id, c, b) VALUES (1, %1$s, stringtoutf8(%1$s)), (2, 'x', X'00'), (3, NULL, NULL)"
                .formatted(TEXT));
        sync.ferry();
        source.run("UPDATE t SET c = %1$s, b = stringtoutf8(%1$s) WHERE id = 2".formatted(TEXT));
        sync.ferry();

        assertThat(target.rows("SELECT id FROM t WHERE c = %1$s AND b = stringtoutf8(%1$s)".formatted(TEXT)))
                .containsExactlyInAnyOrder("1", "2");
        sync.command("verify").succeeded().says("matches");
    }
}
