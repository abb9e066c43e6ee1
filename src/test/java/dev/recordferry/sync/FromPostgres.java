package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** PostgreSQL's types and names on another engine. */
abstract class FromPostgres extends BetweenEngines {
    @Override
    protected String identity() {
        return "serial PRIMARY KEY";
    }

    /** What the target calls {@code billing.invoice}. */
    protected abstract String invoices();

    @Test
    void storageOptionsAreNotReportedAsLackingButAViewIs() {
        source.run("""
                CREATE UNLOGGED TABLE t (id serial PRIMARY KEY WITH (fillfactor = 80), x text) WITH (fillfactor = 70);
                ALTER TABLE t REPLICA IDENTITY FULL, ALTER x SET STORAGE EXTERNAL, CLUSTER ON t_pkey;
                CREATE VIEW v AS SELECT id FROM t""");

        sync.ferry().says("Not created, since the target is another engine: view v.");
    }

    @Test
    void everyTypeArrives() {
        source.run("""
                CREATE TYPE mood AS ENUM ('ok', 'sad'); CREATE DOMAIN year AS int;
                CREATE TABLE t (id int PRIMARY KEY, b boolean DEFAULT true, i bigint, n numeric(30,10), v varchar(2), c char(3), x text DEFAULT 'a\\b',
                  bin bytea, d date DEFAULT CURRENT_DATE, tm time, ts timestamp DEFAULT '2020-01-01', tz timestamptz DEFAULT now(), u uuid, j json, jb jsonb, ip inet,
                  m mood DEFAULT 'ok', y year, a text[], iv interval, r int4range, bits bit(3), twice int GENERATED ALWAYS AS (id * 2) STORED);
                CREATE INDEX ON t (x, v); CREATE INDEX lowered ON t (lower(x));
                INSERT INTO t VALUES (1, true, -9223372036854775808, 12345678901234567890.0123456789, '😀😀', 'é', E'a\\t\\\\N ', '\\x00ff',
                  '0001-01-01', '23:59:59.999999', '9999-12-31 23:59:59.999999', '2026-03-29 03:30:00.25+02',
                  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a":2}', '{"b": 1, "a": 2.50}', '::1', 'sad', 2006, '{a,"b c",NULL}',
                  '1 mon 2 days', '[1,5)', '101');
                INSERT INTO t (id, b, x, d, ts, tz, m) VALUES (2, NULL, NULL, NULL, NULL, NULL, NULL)""");

        assertThat(sync.ferry()
                        .says("the expression of twice", "the index lowered")
                        .output())
                .doesNotContain("Altered");

        assertRow(
                "t",
                1,
                "CASE WHEN b THEN 'yes' END",
                "yes",
                "i",
                "-9223372036854775808",
                "n",
                "12345678901234567890.0123456789",
                "v",
                "😀😀",
                "x",
                "a\t\\N ",
                "LENGTH(bin)",
                "2",
                "CONCAT(d, '')",
                "0001-01-01",
                "CONCAT(tm, '')",
                "23:59:59.999999",
                "CONCAT(ts, '')",
                "9999-12-31 23:59:59.999999",
                "LEFT(CONCAT(tz, ''), 22)",
                "2026-03-29 01:30:00.25",
                "j",
                "{\"b\": 1,  \"a\":2}",
                "jb",
                "{\"a\": 2.50, \"b\": 1}",
                "m",
                "sad",
                "y",
                "2006",
                "a",
                "{a,\"b c\",NULL}",
                "r",
                "[1,5)",
                "bits",
                "101",
                "twice",
                "2");
        assertVerifiedByValue();
        target.run("INSERT INTO t (id) VALUES (3)");
        assertRow("t", 3, "x", "a\\b", "m", "ok", "CASE WHEN b AND d IS NOT NULL AND tz > ts THEN 'yes' END", "yes");
    }

    @Test
    void keysStayApartAndAreKnownAgain() {
        source.run("""
                CREATE SCHEMA billing;
                CREATE TABLE billing.invoice (code text PRIMARY KEY);
                CREATE TABLE lines (code text REFERENCES billing.invoice, paid boolean, due timestamptz, c char(4), n numeric,
                  PRIMARY KEY (code, paid, due, c, n));
                INSERT INTO billing.invoice VALUES ('a'), ('A'), ('a '), ('á');
                INSERT INTO lines SELECT code, true, '2020-01-01 00:00:00.5+00', 'x', 1.50 FROM billing.invoice""");
        sync.ferry();
        source.run("DELETE FROM lines WHERE code = 'A'");
        sync.ferry();

        assertThat(target.rows("SELECT code FROM " + invoices())).containsExactlyInAnyOrder("a", "A", "a ", "á");
        assertThat(target.rows("SELECT code FROM \"lines\"")).containsExactlyInAnyOrder("a", "a ", "á");
        assertThat(sync.command("verify")
                        .succeeded()
                        .says("by key only, since the target formats n")
                        .output())
                .doesNotContain("extra");
        assertResyncWritesNothing();

        target.run("UPDATE \"lines\" SET n = 2 WHERE code = 'a'");
        sync.command("verify").failed(1, "1 missing", "1 extra");
        sync.importRuns("--resync").says("1 inserted", "1 deleted");
    }

    /** One value of each type is refused, and all are named in one report. */
    protected void assertRefused(String... typesAndValues) {
        source.run("CREATE TABLE t (id int PRIMARY KEY)");
        for (int i = 0; i < typesAndValues.length; i += 2) {
            source.run("ALTER TABLE t ADD c%1$d %2$s; INSERT INTO t (id, c%1$d) VALUES (%1$d, '%3$s')"
                    .formatted(i, typesAndValues[i], typesAndValues[i + 1]));
        }
        sync.export();

        String said = sync.command("import").failed(1).output();

        for (int i = 0; i < typesAndValues.length; i += 2) {
            assertThat(said).containsPattern("t.c" + i + ": 1 row .* id=" + i + "\\.");
        }
        assertThat(target.content().getOrDefault("t", List.of())).isEmpty();
    }
}
