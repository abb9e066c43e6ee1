package dev.recordferry.database.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.Lines;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.PostgresCluster;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shared suite on every engine, and what only one of them has. */
class SamplerTest {
    @Nested
    class OnPostgres extends SqlSamplerContract {
        @Override
        TestDatabase source(Path folder) {
            return Engine.POSTGRES.source(folder);
        }

        @Override
        String series(int rows) {
            return "generate_series(1, " + rows + ") n";
        }

        @Test
        void smallPartitionsAndRowsThatTheStatisticsMissAreSampled() {
            source.run("""
                    CREATE TABLE t (n int, name text, pad char(500) DEFAULT '') PARTITION BY RANGE (n);
                    CREATE TABLE few PARTITION OF t FOR VALUES FROM (0) TO (1);
                    CREATE TABLE many PARTITION OF t DEFAULT WITH (autovacuum_enabled = off);
                    INSERT INTO t VALUES (0, 'secret0'), (1, 'secret1'); ANALYZE t;
                    INSERT INTO t SELECT n, 'secret' || n FROM generate_series(2, %d) n""".formatted(LARGE));

            List<Integer> sample = numbers(sampler().sample(table(), null));

            assertSpread(sample, LARGE);
            assertThat(sample).contains(0, LARGE);
        }

        @Test
        void aStandbyServesAsWell(@TempDir Path folder) throws Exception {
            PostgresCluster primary = PostgresCluster.create(folder.resolve("primary"));
            try (PostgresCluster running = primary.start()) {
                running.run(
                        "CREATE TABLE t (id int PRIMARY KEY CHECK (id > 0), name text); GRANT SELECT ON t TO owner; INSERT INTO t SELECT n, 'secret' || n FROM "
                                + series(LARGE));
            }
            source.close();
            source = primary.copyTo(folder.resolve("standby")).startAsStandbyOf(primary);

            assertSpread(numbers(sampler().sample(table(), null)), LARGE);
            assertTrials("- id x\n+ id 1\n- id 0");
            assertThat(sampler().existingValues(table(), null, "id", List.of("1", "0")))
                    .containsExactly("1");
        }

        @Test
        void candidatesAreTriedAgainstDomainsAndOtherTypes() {
            source.run("""
                    CREATE DOMAIN zip AS varchar(5) CHECK (VALUE ~ '^\\d+$'); CREATE TYPE mood AS ENUM ('glad', 'sad');
                    CREATE TABLE t (zip zip, mood mood, ip inet, tags varchar(3)[], data jsonb CHECK (data ? 'v'), initials char(2));
                    INSERT INTO t DEFAULT VALUES""");

            assertTrials("""
                    + zip 12345
                    - zip 123a
                    - zip 123456
                    + mood sad
                    - mood Ann
                    + ip 10.0.0.1
                    - ip 12 Main Street
                    + tags {a,b}
                    - tags {long}
                    + data {"v": 1}
                    - data {"w": 1}
                    + initials AS
                    - initials ANN""");
        }
    }

    @Nested
    class OnMariaDb extends SqlSamplerContract {
        @Override
        TestDatabase source(Path folder) {
            return Engine.MARIADB.source(folder);
        }

        @Override
        String series(int rows) {
            return "(SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_" + rows + ") series";
        }

        @Override
        String days() {
            return "INTERVAL n DAY";
        }

        @Override
        String longText() {
            return "longtext";
        }

        @Override
        String failsOnName() {
            return "EXTRACTVALUE('<a/>', CONCAT('$@[', (SELECT MIN(name) FROM t))) = (SELECT name FROM t)";
        }

        @Test
        void candidatesAreTriedAgainstCharacterSetsAndOtherTypes() {
            source.run("""
                    CREATE TABLE t (city varchar(9) CHARACTER SET latin1, mood enum('glad', 'sad'), ip inet6, age tinyint unsigned, hash varbinary(2),
                      data text CHECK (JSON_VALID(data)), code varchar(9) COLLATE utf8mb4_bin CHECK (code = UPPER(code)));
                    INSERT INTO t () VALUES ()""");

            assertTrials("""
                    + city Zürich
                    - city Łódź
                    + mood sad
                    - mood Ann
                    + ip ::1
                    - ip Main Street
                    + age 255
                    - age -1
                    + hash \\x0102
                    - hash \\x010203
                    + data [1]
                    - data Ann
                    + code AB
                    - code ab""");
        }
    }

    @Nested
    class OnH2 extends SqlSamplerContract {
        private Path folder;

        @Override
        TestDatabase source(Path where) {
            folder = where;
            return Engine.H2.source(where);
        }

        @Override
        String series(int rows) {
            return "SYSTEM_RANGE(1, " + rows + ") series (n)";
        }

        @Override
        String stored() {
            return "";
        }

        @Test
        void candidatesAreTriedAgainstDomainsAndLeaveNoTraceFile() {
            source.run("""
                    CREATE DOMAIN zip AS varchar(5) CHECK (CAST(VALUE AS int) > 0);
                    CREATE TABLE t (zip zip, mood enum('glad', 'sad')); INSERT INTO t DEFAULT VALUES""");

            assertTrials("""
                    + zip 12345
                    - zip 123a
                    - zip -1
                    + mood sad
                    - mood Ann""");
            assertThat(folder).isDirectoryNotContaining("glob:**.trace.db");
        }
    }

    @Nested
    class OnMongoDb extends SamplerContract {
        @Override
        TestDatabase source(Path folder) {
            return MongoDb.onReplicaSet();
        }

        @Override
        void fill(int rows) {
            ((MongoDb) source)
                    .insert(
                            "t",
                            IntStream.rangeClosed(1, rows)
                                    .mapToObj("{_id: %1$d, n: %1$d, name: 'secret%1$d'}"::formatted)
                                    .toArray(String[]::new));
        }

        @Override
        String either(String sql, String queryDocument) {
            return queryDocument;
        }

        @Test
        void candidatesAreTriedAgainstTheValidator() {
            source.run("{create: 't', validator: {$jsonSchema: {properties: {email: {pattern: '@'}}}}}");

            assertThat(sampler().accepts(table(), List.of(trial("$a@b"), trial("Ann"))))
                    .containsExactly(true, false);
        }

        private Map.Entry<String, List<byte[]>> trial(String email) {
            return Map.entry(
                    Documents.DOCUMENT,
                    List.of(Lines.join(List.of("1", "{\"_id\": 1, \"email\": \"" + email + "\"}"))));
        }
    }
}
