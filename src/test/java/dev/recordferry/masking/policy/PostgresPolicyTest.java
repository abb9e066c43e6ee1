package dev.recordferry.masking.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.MaskedSyncTest;
import org.junit.jupiter.api.Test;

/** Decisions about, and withholding of, the types that only PostgreSQL has. */
class PostgresPolicyTest extends MaskedSyncTest {
    @Test
    void aCompositesNewMemberIsANewColumn() {
        source.run("""
                CREATE TYPE place AS (city text); CREATE TYPE reach AS (desk text, home place);
                CREATE TABLE t (id int PRIMARY KEY, r reach); INSERT INTO t VALUES (1, ('4', ROW('Oslo')))""");
        mask("t.r/desk=keep");
        refused(LINE + "t.r/home=");
        mask("t.r/desk", "t.r=keep");
        ferryMasked();
        source.run("ALTER TYPE place ADD ATTRIBUTE street text; UPDATE t SET r.home.street = 'canary'");
        refused(LINE + "t.r/home/street=");

        sync.exporter("newColumns", "withhold");
        assertThat(sync.export().says("t.r/home/street").output()).doesNotContain("resync");
        ferryMasked();
        sync.exporter("newColumns", "stop");
        refused(LINE + "t.r/home/street=");

        mask("t.r/home/street=keep");
        sync.ferryAndCompare();
    }

    @Test
    void aConditionThatFailsOnARowQuotesNoValue() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'canary')");
        sync.exporter("tables.t.rows.small", "v::int < 9");
        mask("t.v=text", "t.v@small=keep");

        assertClean(sync.command("export").failed(1));
    }

    @Test
    void aGroupsPathGoesAheadOfThePlainRule() {
        source.run("""
                CREATE TABLE t (who text PRIMARY KEY, doc jsonb, staff boolean);
                INSERT INTO t VALUES ('lead', '{"desk": "4", "home": "canary"}', true), ('canary', '{"desk": "canary"}', false)""");
        sync.exporter("tables.t.rows.staff", "staff");
        mask("t.who=hash", "t.who@staff=keep", "t.doc=text", "t.doc/desk@staff=keep");
        ferryMasked();
        assertThat(target.value("SELECT doc ->> 'desk' FROM t WHERE who = 'lead'"))
                .isEqualTo("4");

        source.run("UPDATE t SET staff = false");
        ferryMasked();

        assertThat(target.rows("SELECT who FROM t")).hasSize(2).doesNotContain("lead");
    }

    @Test
    void everyTypeCanBeWithheld() {
        source.run("""
                CREATE EXTENSION hstore; CREATE TYPE mood AS ENUM ('up', 'down'); CREATE TYPE pair AS (a text, b int);
                CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
                CREATE TABLE t (id int PRIMARY KEY, a hstore NOT NULL, b mood NOT NULL, c pair NOT NULL, d positive, e text[] NOT NULL,
                  f jsonb NOT NULL, g tsvector NOT NULL, h point NOT NULL, i interval NOT NULL, j bytea NOT NULL, k uuid NOT NULL UNIQUE,
                  l daterange NOT NULL, m oid NOT NULL, n inet NOT NULL, o numeric(5, 2) NOT NULL, p timestamptz NOT NULL,
                  q text GENERATED ALWAYS AS (f ->> 'plan') STORED);
                INSERT INTO t VALUES (1, 'canary=>1', 'down', ('canary', 1), 7, '{canary}', '{"canary": 1}', 'canary', '(1,2)', '1 day',
                  'canary', gen_random_uuid(), '[2020-01-01,)', 7, '203.0.113.9', 7, now())""");
        sync.exporter("newColumns", "withhold");
        mask();

        ferryMasked();

        assertThat(target.value("SELECT b, d, e, f, h, l, m FROM t")).isEqualTo("up|1|{}|{}|(0,0)|empty|0");
    }

    @Test
    void anIndexThatQuotesAMaskedValueStaysBehind() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, who varchar(40), state text);
                CREATE INDEX ON t (id) WHERE 'canary' = who; CREATE INDEX ON t (id) WHERE lower(who) = lower('Canary');
                CREATE INDEX ON t (id) WHERE who IS DISTINCT FROM 'canary'; CREATE INDEX ON t (id) WHERE who ILIKE 'canary%';
                CREATE INDEX open ON t (lower(who)) WHERE state = 'open' AND who IS NOT NULL""");
        mask("t.who=username", "t.state=keep");

        ferryMasked();

        assertThat(target.rows("SELECT indexname FROM pg_indexes WHERE tablename = 't'"))
                .containsExactlyInAnyOrder("t_pkey", "open");
    }
}
