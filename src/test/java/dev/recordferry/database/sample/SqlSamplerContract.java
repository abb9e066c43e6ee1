package dev.recordferry.database.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Lines;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sampling of tables of every shape, and trials of candidate values. */
abstract class SqlSamplerContract extends SamplerContract {
    /** What FROM takes for the column {@code n}, counting from 1. */
    abstract String series(int rows);

    /** What follows a generated column's expression. */
    String stored() {
        return " STORED";
    }

    String longText() {
        return "text";
    }

    @Override
    void fill(int rows) {
        source.run(
                "CREATE TABLE t (id bigint PRIMARY KEY, n int, name varchar(40)); INSERT INTO t SELECT n, n, CONCAT('secret', n) FROM "
                        + series(rows));
    }

    @Override
    String either(String sql, String queryDocument) {
        return sql;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int                      | n
            bigint PRIMARY KEY       | CASE n WHEN 1 THEN -9000000000000000000 WHEN 2 THEN 9000000000000000000 ELSE n END
            varchar(40) PRIMARY KEY  | CONCAT('Order-', 100000 + n, '@example.org')
            date PRIMARY KEY         | DATE '1990-01-01' + %s
            int, UNIQUE (id, name)   | MOD(n, 3)
            """)
    void aLargeTableIsSampledAllOverWhateverItsKey(String key, String value) {
        source.run("CREATE TABLE t (name varchar(40), id %s); INSERT INTO t SELECT CONCAT('secret', n), %s FROM %s"
                .formatted(key, value.formatted(days()), series(LARGE)));

        assertSpread(numbers(sampler().sample(table(), null)), LARGE);
    }

    String days() {
        return "CAST(n AS integer)";
    }

    @Test
    void columnsThatAreNearlyAlwaysEmptyShowTheirValues() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, a int, b varchar(9) NOT NULL, c int);"
                + " INSERT INTO t SELECT n, CASE WHEN n BETWEEN 7001 AND 7025 THEN -1 END, CASE n WHEN 9876 THEN 'rare' ELSE '' END, CAST(NULL AS integer) FROM "
                + series(LARGE));

        assertThat(sampler().sample(table(), null).stream().flatMap(row -> Lines.split(row).stream()))
                .contains("-1", "rare");
    }

    @Test
    void longRowsMakeAShortSample() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, body %s); INSERT INTO t SELECT n, REPEAT('x', 100000) FROM %s"
                .formatted(longText(), series(200)));

        List<byte[]> sample = sampler().sample(table(), null);

        assertThat(sample).hasSizeBetween(100, 150).allMatch(row -> row.length < 66_000);
    }

    @Test
    void valuesAreLookedUpInALargeTableOnlyByAnIndex() {
        fill(LARGE);
        source.run("CREATE INDEX by_name ON t (name)");

        assertThat(sampler().existingValues(table(), null, "name", List.of("secret7", "it's \\ ?")))
                .containsExactly("secret7");
        assertThat(sampler().existingValues(table(), null, "n", List.of("7"))).isEmpty();
    }

    @Test
    void anAggregateIsNoCondition() {
        fill(3);

        assertThatThrownBy(() -> read(table(), null, List.of("COUNT(*) > 1"))).isInstanceOf(FerryException.class);
    }

    @Test
    void candidatesAreTriedAgainstTypesAndChecksWithoutSpoilingTheSnapshot() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, code varchar(5) NOT NULL, email varchar(40) CHECK (email LIKE '%_@_%' AND email <> '?@?'),
                  low smallint, high int, price decimal(4, 2), born date CHECK (born < DATE '2020-01-01'), profile json, token uuid, CHECK (low <= high));
                INSERT INTO t (id, code, email, low, high) VALUES (1, 'a', 'a@b', 1, 100000), (2, 'b', NULL, 1, 5)""");

        assertTrials("""
                + code abcde
                + code é'\\
                - code abcdef
                - code NULL
                + email x@y
                + email NULL
                - email xy
                - email ?@?
                + low 5
                - low 6
                - low abc
                - low -40000
                - high 0
                + high 1
                + price 99.99
                - price 100.00
                + born 2019-12-31
                - born 2020-01-01
                - born soon
                + profile {"a": 1}
                - profile Ann Smith
                + token 123e4567-e89b-42d3-a456-426614174000
                - token Ann""");
        assertThat(read(table(), null, List.of())).hasSize(2);
    }

    @Test
    void candidatesMustSuitTheGeneratedColumnsThatReadThem() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, code varchar(40), name varchar(40),
                  number int GENERATED ALWAYS AS (CAST(code AS integer))%1$s, label varchar(6) GENERATED ALWAYS AS (UPPER(name))%1$s, CHECK (label <> 'ROOT'));
                INSERT INTO t (id, code, name) VALUES (1, '12', 'ann')""".formatted(stored()));

        assertTrials("""
                + code 34
                - code Ann
                + name bob
                - name root
                - name annabelle""");
    }

    /** Each line has the expected verdict, a column, and the value that all sampled rows get in it. */
    void assertTrials(String expected) {
        List<byte[]> sample = sampler().sample(table(), null);
        List<String[]> lines = expected.lines().map(line -> line.split(" ", 3)).toList();
        List<Boolean> verdicts = sampler()
                .accepts(
                        table(),
                        lines.stream()
                                .map(line -> Map.entry(
                                        line[1],
                                        sample.stream()
                                                .map(row -> with(row, line[1], line[2]))
                                                .toList()))
                                .toList());

        assertThat(IntStream.range(0, lines.size())
                        .mapToObj(i -> (verdicts.get(i) ? "+ " : "- ") + lines.get(i)[1] + " " + lines.get(i)[2]))
                .containsExactlyElementsOf(expected.lines().toList());
    }

    private byte[] with(byte[] row, String column, String value) {
        List<String> values = new ArrayList<>(Lines.split(row));
        values.set(table().columnNames().indexOf(column), value.equals("NULL") ? null : value);
        return Lines.join(values);
    }
}
