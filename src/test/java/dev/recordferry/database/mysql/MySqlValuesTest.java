package dev.recordferry.database.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlValuesTest extends MySqlSourceTest {
    private static final String SPELLINGS = """
            bigint unsigned            ~ 18446744073709551615            ~ 18446744073709551615
            int(5) zerofill            ~ 42                              ~ 42
            tinyint(1)                 ~ -3                              ~ -3
            year                       ~ 0                               ~ 0
            year                       ~ 2155                            ~ 2155
            decimal(8,3) zerofill      ~ 1.5                             ~ 1.500
            decimal(65,30)             ~ -0.000000000000000000000000000001 ~ -0.000000000000000000000000000001
            float                      ~ 1234567.8                       ~ 1.2345678e+06
            float                      ~ 0.1                             ~ 0.1
            float                      ~ 3.402823466e38                  ~ 3.4028235e+38
            float(7,2)                 ~ 12.34                           ~ 12.34
            double                     ~ 0.1e0 + 0.2e0                   ~ 0.30000000000000004
            double                     ~ 1e15                            ~ 1e+15
            double                     ~ -0.00001                        ~ -1e-05
            double                     ~ 0                               ~ 0
            bit(1)                     ~ 1                               ~ 1
            bit(10)                    ~ 5                               ~ 0000000101
            bit(64)                    ~ 0x8000000000000001              ~ 1000000000000000000000000000000000000000000000000000000000000001
            date                       ~ '0000-00-00'                    ~ 0000-00-00
            date                       ~ '2019-04-00'                    ~ 2019-04-00
            datetime(6)                ~ '2020-10-10 10:10:10'           ~ 2020-10-10 10:10:10
            datetime(3)                ~ '1582-10-10 00:00:00.250'       ~ 1582-10-10 00:00:00.25
            timestamp(6) NULL          ~ '2026-11-01 04:00:00.000001'    ~ 2026-11-01 04:00:00.000001+00
            timestamp NULL             ~ '0000-00-00 00:00:00'           ~ 0000-00-00 00:00:00+00
            time(3)                    ~ '-00:00:00.250'                 ~ -00:00:00.25
            time                       ~ '700:15:00'                     ~ 700:15:00
            enum('2','1','it''s')      ~ '1'                             ~ 1
            enum('a\\\\b','it''s')     ~ 1                               ~ a\\b
            set('a','b','c')           ~ 'c,a'                           ~ a,c
            char(5)                    ~ 'a  '                           ~ a
            text                       ~ 'a\\0\\t\\\\N''🐪'              ~ a\0\t\\N'🐪
            varchar(9) CHARSET latin1  ~ X'80E981'                       ~ €é\u0081
            varchar(9) CHARSET utf16   ~ 'a🐪'                           ~ a🐪
            varchar(9) CHARSET sjis    ~ '日本'                          ~ 日本
            json                       ~ '{"b": 1.10,  "a":1}'           ~ {"b": 1.10,  "a":1}
            binary(3)                  ~ X'01'                           ~ \\x010000
            blob                       ~ X'00FF'                         ~ \\x00ff
            point                      ~ ST_PointFromText('POINT(1 2)', 4326) ~ \\xe61000000101000000000000000000f03f0000000000000040
            uuid                       ~ '123e4567-e89b-12d3-a456-426614174000' ~ 123e4567-e89b-12d3-a456-426614174000
            inet6                      ~ '::1'                           ~ ::1""";

    @Test
    void eachTypeHasItsSpellingAndIsWrittenBackExactly() {
        List<String[]> cases =
                SPELLINGS.lines().map(line -> line.split(" +~ ", -1)).toList();
        IntFunction<String> name = i -> "c" + i;
        source.run(IntStream.range(0, cases.size())
                        .mapToObj(i -> name.apply(i) + " " + cases.get(i)[0])
                        .collect(joining(", ", "CREATE TABLE t (", ");"))
                + cases.stream()
                        .map(one -> one[1])
                        .collect(joining(", ", "INSERT INTO t VALUES (", "); INSERT INTO t VALUES ()")));

        assertThat(copyThroughLiterals())
                .containsExactly(cases.stream().map(one -> one[2]).toList(), Collections.nCopies(cases.size(), null));
    }

    @Test
    void randomValuesComeBackTheSame() {
        source.run(
                "CREATE TABLE t (f float, d double, n bigint, b bit(64), x varbinary(40), s varchar(40), w varchar(40) CHARSET utf32, m time(6))");
        Random random = new Random(20);
        List<String> pieces = List.of("\\", "\t", "\n", "\r", "\0", "'", "\"", "N", "?", " ", "%", "é", "🐪", "\u001a");
        try (Sql sql = source.open()) {
            for (int i = 0; i < 500; i++) {
                byte[] bytes = new byte[random.nextInt(40)];
                random.nextBytes(bytes);
                String text = random.ints(random.nextInt(20), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(joining());
                sql.run(
                        "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, SEC_TO_TIME(?))",
                        (double) Float.intBitsToFloat(random.nextInt() & 0xFF7FFFFF),
                        Double.longBitsToDouble(random.nextLong() & ~(1L << 52)),
                        random.nextLong(),
                        random.nextLong() >>> 1,
                        bytes,
                        text,
                        text,
                        BigDecimal.valueOf(random.nextLong() % 3_000_000_000_000L, 6));
            }
        }
        assertThat(copyThroughLiterals()).hasSize(500);
    }

    @ParameterizedTest
    @CsvSource({"cp932, ED40", "ascii, 80", "cp1250, 81", "utf8mb4, EDA080"})
    void textThatUnicodeWouldChangeStopsTheExport(String characterSet, String hex) {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, s varchar(20) CHARSET %s); INSERT INTO t VALUES (1, X'736563726574%s')"
                        .formatted(characterSet, hex));

        assertThat(sync.command("export")
                        .failed(1, "t.s", "cannot be copied exactly")
                        .output())
                .doesNotContain("secret");
    }

    /** Reads t, writes what was read to a twin, and finds the two equal. */
    private List<List<String>> copyThroughLiterals() {
        List<List<String>> rows = new ArrayList<>();
        Table table;
        try (Snapshot snapshot = snapshot()) {
            table = table(snapshot, "t");
            snapshot.slices(table, null).get(0).rows().get().forEach(line -> rows.add(Lines.split(line)));
        }
        source.run("CREATE TABLE twin LIKE t; INSERT INTO twin VALUES "
                + rows.stream()
                        .map(row -> IntStream.range(0, row.size())
                                .mapToObj(
                                        i -> ValueCodec.literal(table.columns().get(i), row.get(i)))
                                .collect(joining(", ", "(", ")")))
                        .collect(joining(", ")));
        Map<String, List<String>> content = source.content();
        assertThat(content.get("twin")).isEqualTo(content.get("t"));
        return rows;
    }
}
