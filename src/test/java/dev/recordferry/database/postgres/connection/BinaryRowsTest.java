package dev.recordferry.database.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.SyncTest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** COPY stores the same in either format. */
class BinaryRowsTest extends SyncTest {
    private static final TableName TABLE = new TableName("public", "t");

    /** A type, and then values that go in the binary format. */
    private static final String USUAL = """
            boolean|t|f
            smallint|0|-1|32767|-32767
            integer|7|2147483647|-2147483647
            bigint|12345678|9223372036854775807|-9223372036854775807
            numeric|0|0.000|-0.00001|10000|9999.9999|-12345678901234567890.123456789|100000000.10
            numeric(6,2)|1.5|-0.004|9999.994|12.345
            text||plain|é🐪|a\\\\N\\t\\n\\r\\b\\f\\v"|N
            character varying(3)|abc|ab
            character(3)|a|abc
            json|{ "b": 1,  "a": "\\\\n" }
            jsonb|{"b": 1.50, "a": ["é\\\\t"]}|null
            uuid|8dfb9817-acd3-99e2-7721-fd9a31b7c62f
            date|0001-01-01|1582-10-10|1999-12-31|2024-02-29|9999-12-31
            timestamp(3) without time zone|1900-03-01 00:00:00|1999-12-31 23:59:59.9995|2026-03-29 01:30:00.25
            timestamp with time zone|0001-01-01 00:00:00+00|1969-12-31 23:59:59.999999+00|2026-03-29 01:30:00.1+00""";

    @Test
    void usualValuesAndDamagedOnesEndAsTheServerWouldParseThem() {
        Random random = new Random(Seed.VALUE);
        try (Sql sql = target.open()) {
            sql.run("SET TimeZone = 'Asia/Kathmandu'");
            for (String typeAndValues : USUAL.lines().toList()) {
                List<String> fields = List.of(typeAndValues.split("\\|", -1));
                Column column = Column.of("v", DataType.of(fields.get(0), DataType.Kind.OTHER));
                List<String> usual =
                        Stream.concat(fields.stream().skip(1), Stream.of("\\N")).toList();
                sql.run("DROP TABLE IF EXISTS t; CREATE UNLOGGED TABLE t (v " + fields.get(0) + ")");

                assertThat(usual).allMatch(value -> isBinary(column, value));
                assertThat(stored(sql, column, usual, true))
                        .hasSameSizeAs(usual)
                        .isEqualTo(stored(sql, column, usual, false));
                for (int i = 0; i < 150; i++) {
                    String value = damage(usual.get(random.nextInt(usual.size())), random);
                    if (isBinary(column, value)) {
                        assertThat(stored(sql, column, List.of(value), true))
                                .as(fields.get(0) + " " + value)
                                .isEqualTo(stored(sql, column, List.of(value), false));
                    }
                }
            }
        }
    }

    @Test
    void anUnusualOrLargeValueContinuesTheLoadAsText() {
        try (Sql sql = target.open()) {
            sql.run("CREATE TABLE t (v numeric)");
            Column column = Column.of("v", DataType.of("numeric", DataType.Kind.DECIMAL));
            for (String unusual : List.of("NaN", "9".repeat(70_000))) {
                List<String> values = new ArrayList<>(random(20_000));
                values.add(15_000, unusual);

                assertThat(isBinary(column, unusual)).isFalse();
                assertThat(stored(sql, column, values, true))
                        .isEqualTo(values.stream().sorted().toList());
            }
        }
    }

    private static List<String> random(int count) {
        return new Random(Seed.VALUE).longs(count).mapToObj(Long::toString).toList();
    }

    private static String damage(String value, Random random) {
        String signs = "0123456789012369-+.: \\\tNex";
        int at = random.nextInt(value.length() + 1);
        String inserted = random.nextInt(5) == 0 ? "" : String.valueOf(signs.charAt(random.nextInt(signs.length())));
        return value.substring(0, at) + inserted + value.substring(Math.min(value.length(), at + random.nextInt(2)));
    }

    private static boolean isBinary(Column column, String value) {
        return BinaryRows.of(List.of(column), ByteBuffer.allocate(100_000))
                .orElseThrow()
                .add(value.getBytes(UTF_8));
    }

    /** The table's rows as text, or the error's state. */
    private static List<String> stored(Sql sql, Column column, List<String> values, boolean binary) {
        Table table = Table.of(TABLE, List.of(column), List.of());
        List<byte[]> lines = values.stream().map(value -> value.getBytes(UTF_8)).toList();
        CopyWriter writer = new CopyWriter(sql, false);
        sql.run("BEGIN");
        try {
            if (binary) {
                writer.load(
                        new TableMapping(table, table, Map.of("v", column), true, null, Map.of(), List.of()),
                        TABLE,
                        lines);
            } else {
                writer.send(TABLE, "t", lines, null);
            }
            writer.end();
            return sql.texts("SELECT coalesce(v::text, 'no value') FROM t").stream()
                    .sorted()
                    .toList();
        } catch (Sql.Failed failed) {
            return List.of(failed.state());
        } finally {
            sql.run("ROLLBACK");
        }
    }
}
