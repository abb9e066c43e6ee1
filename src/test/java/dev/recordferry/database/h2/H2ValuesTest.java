package dev.recordferry.database.h2;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.model.Lines;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class H2ValuesTest extends WithFerry {
    /** A type, a value of it, and how that is spelled. */
    private static final String SAMPLES = """
            BOOLEAN | TRUE | t
            TINYINT | -128 | -128
            BIGINT | -9223372036854775808 | -9223372036854775808
            NUMERIC(30, 12) | 0.00000001 | 0.000000010000
            DECFLOAT | 1200 | 1200
            DECFLOAT | CAST('1.5E+1000000' AS DECFLOAT) | 1.5e+1000000
            DECFLOAT | CAST('-Infinity' AS DECFLOAT) | -Infinity
            REAL | 0.1 | 0.1
            REAL | CAST('NaN' AS REAL) | NaN
            DOUBLE PRECISION | 2E23 | 2e+23
            DOUBLE PRECISION | 0.00001 | 1e-05
            CHAR(4) | 'a' | a\s\s\s
            VARCHAR | '' |\s
            VARCHAR_IGNORECASE | 'MiXed' | MiXed
            CLOB | 'é😀' | é😀
            BINARY(3) | X'01' | \\\\x010000
            BLOB | X'00ff' | \\\\x00ff
            JAVA_OBJECT | CAST(X'aced' AS JAVA_OBJECT) | \\\\xaced
            DATE | DATE '0000-02-29' | 0001-02-29 BC
            DATE | DATE '1582-10-10' | 1582-10-10
            DATE | DATE '-1000000000-01-01' | 1000000001-01-01 BC
            DATE | DATE '1000000000-12-31' | 1000000000-12-31
            TIME(9) | TIME '23:59:59.999999999' | 23:59:59.999999999
            TIME(3) WITH TIME ZONE | TIME WITH TIME ZONE '01:30:00.25-03:30' | 01:30:00.25-03:30
            TIMESTAMP | TIMESTAMP '2026-03-29 02:30:00' | 2026-03-29 02:30:00
            TIMESTAMP WITH TIME ZONE | TIMESTAMP WITH TIME ZONE '-0043-03-15 12:00:00+00:49:56' | 0044-03-15 12:00:00+00:49:56 BC
            INTERVAL YEAR(18) | INTERVAL '-999999999999999999' YEAR | INTERVAL '-999999999999999999' YEAR
            INTERVAL MONTH(18) | INTERVAL '999999999999999999' MONTH | INTERVAL '999999999999999999' MONTH
            INTERVAL SECOND(18, 9) | INTERVAL '-0.000000001' SECOND | INTERVAL '-0.000000001' SECOND
            INTERVAL HOUR(4) TO MINUTE | INTERVAL '100:05' HOUR TO MINUTE | INTERVAL '100:05' HOUR TO MINUTE
            UUID | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            JSON | JSON '{"b": 1e2, "a": [1.50, null], "a": "é"}' | {"b":1E2,"a":[1.50,null],"a":"é"}
            ENUM('1', '0', 'it''s') | '0' | 0
            GEOMETRY | 'SRID=4326;POINT(1 2)' | \\\\x0020000001000010e63ff00000000000004000000000000000
            VARCHAR ARRAY | ARRAY['a b', NULL, 'null', '', '"'] | {"a b",NULL,"null","","\\\\""}
            INT ARRAY ARRAY | ARRAY[ARRAY[1, NULL], NULL, ARRAY[]] | {{1,NULL},NULL,{}}
            ENUM('a', 'b') ARRAY | ARRAY['b', NULL] | {b,NULL}
            ROW(a INT, b VARCHAR) | ROW(NULL, NULL) | (,)
            ROW(a ENUM('x'), b INT) ARRAY | ARRAY[ROW(CAST('x' AS ENUM('x')), 1)] | {"(x,1)"}
            ROW(a CLOB, b VARCHAR_IGNORECASE, c BOOLEAN) | ROW(CAST('a' AS CLOB), CAST('B' AS VARCHAR_IGNORECASE), TRUE) | (a,B,t)
            ROW(a INT) | ROW(1) | (1)
            ROW(a DATE, b BLOB ARRAY) ARRAY | ARRAY[ROW(DATE '2026-01-01', ARRAY[]), ROW(NULL, NULL)] | {"(2026-01-01,{})","(,)"}
            """;

    @Test
    void everyTypeIsSpelledAsItsKindSaysAndArrivesExactlyInAnyZone() {
        List<String[]> samples =
                SAMPLES.lines().map(line -> line.split(" \\| ", -1)).toList();
        source.sql.run(IntStream.range(0, samples.size())
                .mapToObj(i -> "c" + i + " " + samples.get(i)[0])
                .collect(joining(", ", "CREATE TABLE sample (id INT PRIMARY KEY, ", ")")));
        String values = samples.stream().map(sample -> sample[1]).collect(joining(", "));
        source.sql.run("INSERT INTO sample VALUES (1, " + values + "); INSERT INTO sample (id) VALUES (2)");
        ferry.syncToEqual();
        assertThat(Lines.split(target.content()
                                .get(TestDatabase.name("SAMPLE"))
                                .get(0)
                                .getBytes(UTF_8))
                        .stream()
                        .skip(1)
                        .map(value -> new String(Lines.field(value), UTF_8)))
                .containsExactlyElementsOf(
                        samples.stream().map(sample -> sample[2]).toList());

        source.sql.run("UPDATE sample SET id = 3 - id");
        try (Ferry elsewhere = new Ferry(
                new TestDatabase(source.url + ";TIME ZONE=Asia/Kathmandu"),
                new TestDatabase(target.url + ";TIME ZONE=Europe/Berlin"))) {
            assertThat(elsewhere.syncToEqual().get(TestDatabase.name("SAMPLE")).updated())
                    .isEqualTo(2);
        }
        assertThat(ferry.syncToEqual().values()).containsExactly(Counts.NONE);
    }

    @Test
    void changesThatH2TakesForNoneArrive() {
        source.sql.run("""
                CREATE TABLE t (id VARCHAR_IGNORECASE PRIMARY KEY, at TIMESTAMP WITH TIME ZONE, r ROW(a INT, b INT));
                INSERT INTO t VALUES ('a', NULL, NULL), ('b', '2026-01-01 00:00:00+00', NULL), ('c', NULL, NULL)""");
        ferry.syncToEqual();
        source.sql.run("""
                UPDATE t SET id = 'A' WHERE id = 'a';
                UPDATE t SET at = '2026-01-01 02:00:00+02' WHERE id = 'b';
                UPDATE t SET r = ROW(NULL, NULL) WHERE id = 'c'""");
        assertThat(ferry.syncToEqual().values()).containsExactly(new Counts(0, 3, 0, 0, 0, 0, 0));
    }

    @Test
    void largeObjectsOutliveTheScratchTables() {
        source.sql.run("""
                CREATE TABLE t (id INT PRIMARY KEY, c CLOB, b BLOB);
                INSERT INTO t VALUES (1, REPEAT('é', 1000000), STRINGTOUTF8(REPEAT('q', 500000)))""");
        ferry.syncToEqual();
        source.sql.run("UPDATE t SET c = c || '!'");
        ferry.syncToEqual();
        target.close();
        assertThat(target.content()).isEqualTo(source.content());
    }

    @Test
    void halfASurrogatePairStopsTheExport() {
        source.sql.run("CREATE TABLE t (note VARCHAR); INSERT INTO t VALUES (CHAR(55357))");
        assertThatThrownBy(source::content).hasMessageContainingAll("T.NOTE", "surrogate");
    }

    @Property(tries = 15)
    void generatedValuesArriveExactly(@ForAll("rows") List<List<Object>> rows) {
        try (Ferry pair = new Ferry(new TestDatabase("jdbc:h2:mem:from"), new TestDatabase("jdbc:h2:mem:to"))) {
            pair.source.sql.run("""
                    CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, s VARCHAR, d DOUBLE PRECISION, r REAL,
                      n NUMERIC(60, 20), f DECFLOAT, b VARBINARY, at TIMESTAMP(9) WITH TIME ZONE,
                      nested ROW(s VARCHAR, a VARCHAR ARRAY ARRAY, b VARBINARY) ARRAY, j JSON)""");
            for (List<Object> row : rows) {
                pair.source.sql.run("""
                        INSERT INTO t (s, d, r, n, f, b, at, nested, j) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6,
                          ARRAY[ROW(?1, ARRAY[ARRAY[?1, NULL]], ?5)], JSON_ARRAY(?1, ?4))""", row.toArray());
            }
            pair.syncToEqual();
            String all = "SELECT CAST(ROW(s, d, r, n, f, RAWTOHEX(b), at, nested, j) AS VARCHAR) FROM t ORDER BY id";
            assertThat(pair.target.rows(all)).hasSameSizeAs(rows).isEqualTo(pair.source.rows(all));
        }
    }

    @Provide
    Arbitrary<List<List<Object>>> rows() {
        Arbitrary<String> texts = Arbitraries.of(
                        "\"", "\\", ",", "{", "}", "(", ")", " ", "\t", "\n", "\0", "NULL", "N", "é", "😀")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
        Arbitrary<OffsetDateTime> times = Combinators.combine(
                        Arbitraries.longs().between(-(1L << 50), 1L << 50),
                        Arbitraries.integers().between(0, 999_999_999),
                        Arbitraries.integers().between(-64_800, 64_800))
                .as((second, nano, offset) ->
                        Instant.ofEpochSecond(second, nano).atOffset(ZoneOffset.ofTotalSeconds(offset)));
        return Combinators.combine(
                        texts,
                        Arbitraries.longs().map(bits -> Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L)),
                        Arbitraries.integers().map(bits -> Float.intBitsToFloat(bits * 0x9E3779B9)),
                        Combinators.combine(
                                        Arbitraries.longs(),
                                        Arbitraries.integers().between(-20, 20))
                                .as((digits, scale) -> BigDecimal.valueOf(digits, scale)),
                        Arbitraries.bytes().array(byte[].class).ofMaxSize(5),
                        times)
                .as((s, d, r, n, b, at) -> List.<Object>of(s, d, r, n, b, at))
                .list()
                .ofSize(40);
    }
}
