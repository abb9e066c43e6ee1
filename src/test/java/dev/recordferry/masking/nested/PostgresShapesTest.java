package dev.recordferry.masking.nested;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.MaskedSyncTest;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Masks on the types and kinds of table that only PostgreSQL has. */
class PostgresShapesTest extends MaskedSyncTest {
    @Test
    void oddValuesAreMaskedAndReadBackAlike() {
        source.run("""
                CREATE TYPE mood AS ENUM ('up', 'down');
                CREATE TABLE t (id serial PRIMARY KEY, d date, z timestamptz, n numeric, r numeric(5, -2), f real, g float8, a inet,
                  list text[], pads char(8)[], big text, raw bytea, doc jsonb, fixed jsonb, m mood, code numeric(25, 3) UNIQUE);
                INSERT INTO t (d, z, n, r, f, g, a, code) VALUES
                  ('infinity', '-infinity', 'NaN', 9999900, 'Infinity', 'NaN', '10.0.0.1/8', 1234567890123456789012.345),
                  ('4714-11-24 BC', '0044-03-15 12:00+00 BC', 1e-40, -100, 3.4e38, 1.79e308, 'fe80::1/64', -0.001),
                  ('5874897-12-31', '294276-12-31 23:59:59.999999+00', -1e200, 0, 1e-44, 5e-324, '::1', 0);
                INSERT INTO t (f, g) SELECT 1.37 ^ n, -(1.37 ^ n) FROM generate_series(-100, 200) n;
                INSERT INTO t (list, pads, big, raw, doc, fixed, m) VALUES (
                  '[0:1][1:2]={{"canary \\" x",NULL},{"NULL",""}}', '{canary,NULL}', repeat(E'canary\\té\\n', 100000), 'canary',
                  '{"who": "canary\\n", "kids": [{"born": "2001-02-03"}, {"born": "canary"}], "home": {"canary@corp.test": 1}, "x": 1.50}', '1', 'up')""");
        mask(
                "t.d=date",
                "t.z=date",
                "t.n=number",
                "t.r=number",
                "t.f=number",
                "t.g=number",
                "t.a=ip",
                "t.list=address",
                "t.pads=name");
        mask(
                "t.big=text",
                "t.raw=hash",
                "t.doc/who=name",
                "t.doc/kids/*/born=date",
                "t.doc/home=text",
                "t.m=value(down)");
        mask("t.fixed=value({\"bb\":1e2,\"a\":[true]})", "t.code=digits");

        ferryMasked();

        for (String column : List.of("d", "z", "n", "r", "f", "g", "a")) {
            String query = "SELECT " + column + "::text FROM t WHERE id IN (2, 3) AND " + column + "::text <> '0'";
            assertThat(target.rows(query)).as(column).doesNotContainAnyElementsOf(source.rows(query));
        }
        assertThat(
                        target.value(
                                "SELECT array_dims(list), doc->'x', jsonb_typeof(doc->'home'), fixed FROM t WHERE doc IS NOT NULL"))
                .isEqualTo("[0:1][1:2]|1.50|object|{\"a\": [true], \"bb\": 100}");
    }

    @Test
    void aPathThatIsRemovedStopsTheExport() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, doc json);
                INSERT INTO t VALUES (1, '{"phone": "canary", "canary": {"email": "canary"}}')""");
        assertClean(sync.command("check", "primary").says(LINE + "t.doc=text"));
        mask("t.doc/phone=phone", "t.doc/*/email=email");
        source.run("UPDATE t SET doc = '{\"phone\": \"canary\", \"owner\": {\"email\": \"canary\"}}'");
        ferryMasked();

        mask("t.doc/phone");

        refused(LINE + "t.doc/phone=phone");
    }

    @Test
    void aMaskedCounterStaysAtTheSource() {
        source.run("""
                CREATE TABLE t (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
                CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t);
                SELECT setval('t_id_seq', 86753090); INSERT INTO t DEFAULT VALUES; INSERT INTO child SELECT 1, id FROM t""");
        mask("t.id=hash");

        ferryMasked();

        assertThat(sync.files()).noneMatch(file -> Sync.text(file).contains("8675309"));
        assertThat(target.value("SELECT count(*) FROM child JOIN t ON t.id = t"))
                .isEqualTo("1");
    }

    @Test
    void heirsAndPartitionsTakeTheRulesOfTheirKeys() {
        source.run("""
                CREATE TABLE account (handle text PRIMARY KEY);
                CREATE TABLE admin (level int) INHERITS (account);
                CREATE TABLE note (who text REFERENCES account);
                CREATE TABLE old_note () INHERITS (note);
                CREATE TABLE event (n int, who text) PARTITION BY RANGE (n);
                CREATE TABLE event_1 PARTITION OF event (FOREIGN KEY (who) REFERENCES account) FOR VALUES FROM (0) TO (9);
                INSERT INTO account VALUES ('canary'); INSERT INTO admin VALUES ('canary 2', 1); INSERT INTO note VALUES ('canary');
                INSERT INTO old_note VALUES ('canary'); INSERT INTO event VALUES (1, 'canary')""");
        mask("account.handle=hash", "event.n=number", "event_1.who=hash");
        refused(
                "event.n cannot take number",
                "no default partition",
                "a partition takes the masks of its table, event");

        mask("event.n=keep", "admin.level=keep", "event_1.who");
        ferryMasked();

        assertThat(target.value("SELECT count(*) FROM account JOIN note ON who = handle JOIN event USING (who)"))
                .isEqualTo("2");
    }

    @Test
    void aHashPartitionKeyCanBeMaskedAndAListedOneCannot() {
        source.run("""
                CREATE TABLE t (who text) PARTITION BY HASH (who);
                CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                CREATE TABLE listed (who text) PARTITION BY LIST (who);
                CREATE TABLE l0 PARTITION OF listed FOR VALUES IN ('canary'); CREATE TABLE l1 PARTITION OF listed DEFAULT;
                INSERT INTO t SELECT 'canary' || n FROM generate_series(1, 9) n""");
        mask("*.who=name");
        refused("listed.who cannot take name");

        sync.exporter("excludedTypes", "listed");
        ferryMasked();
    }

    @Test
    void expressionAndPartialIndexesCountAsUnique() throws IOException {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, a text, gone text);
                CREATE UNIQUE INDEX ON t (lower(a)) WHERE gone IS NULL;
                CREATE INDEX ON t (id) WHERE a <> 'canary';
                INSERT INTO t VALUES (1, 'canary', NULL), (2, 'canary', 'yes'), (3, 'canary 2', NULL)""");
        installRule(
                "public String mask(Input in) { return \"same\"; } public boolean unique(DataType t) { return true; }");
        mask("t.a=name", "t.gone=text");
        assertThat(refused("t.a cannot take name").output()).doesNotContain("t.gone");

        mask("t.a=own");
        assertClean(sync.command("export").failed(1, "collide"));

        mask("t.a=email");
        ferryMasked();
    }

    @Test
    void aGeneratedKeyNeedsARuleOfItsOwn() {
        source.run("""
                CREATE TABLE t (email text NOT NULL, folded text GENERATED ALWAYS AS (lower(email)) STORED PRIMARY KEY);
                CREATE TABLE child (id int PRIMARY KEY, t text REFERENCES t);
                INSERT INTO t VALUES ('Canary@corp.test'); INSERT INTO child VALUES (1, 'canary@corp.test')""");
        mask("t.email=email");

        paste(refused("t.folded is computed from a masked column"));

        ferryMasked();
    }

    @Test
    void aColumnThatTakesAnothersNameIsNew() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, email text, note text); INSERT INTO t VALUES (1, 'canary', '')");
        mask("t.note=keep", "t.email=email");
        ferryMasked();
        source.run("ALTER TABLE t DROP note; ALTER TABLE t RENAME email TO note");
        mask("t.email", "t.note");

        refused("new or renamed", LINE + "t.note=");
    }

    @Test
    void referencesThatIgnoreCaseStillMatch() {
        source.run("""
                CREATE EXTENSION citext; CREATE TABLE t (who citext PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, who citext REFERENCES t);
                INSERT INTO t VALUES ('Canary'); INSERT INTO child VALUES (1, 'CANARY')""");
        mask("t.who=email");

        ferryMasked();
    }

    @Test
    void lettersKeepTheirCaseInAColumnThatIgnoresIt() {
        source.run("""
                CREATE EXTENSION citext; CREATE TABLE t (id int PRIMARY KEY, code citext, seen citext);
                INSERT INTO t VALUES (1, 'AB-123', '2020-06-01T10:00:00Z')""");
        mask("t.code=digits", "t.seen=date");

        ferryMasked();

        assertThat(target.value("SELECT code FROM t")).matches("AB-\\d{3}").isNotEqualTo("AB-123");
        assertThat(target.value("SELECT seen FROM t")).endsWith("T10:00:00Z").doesNotStartWith("2020-06-01");
    }

    @Test
    void aBanOnOverlapsStaysOnlyIfMaskedRowsKeepIt() {
        source.run("""
                CREATE EXTENSION btree_gist;
                CREATE TABLE a (id int PRIMARY KEY, room int, starts date, ends date, EXCLUDE USING gist (room WITH =, daterange(starts, ends) WITH &&));
                CREATE TABLE b (LIKE a INCLUDING ALL);
                INSERT INTO a SELECT n, 1, date '2020-01-01' + 3 * n, date '2020-01-03' + 3 * n FROM generate_series(1, 50) n;
                INSERT INTO b TABLE a""");
        mask("a.room=keep", "b.starts=keep", "b.ends=keep", "a.starts=date", "a.ends=date", "b.room=hash");

        ferryMasked();

        assertThat(target.rows("SELECT conrelid::regclass::text FROM pg_constraint WHERE contype = 'x'"))
                .containsExactly("b");
    }

    @Test
    void aMaskedDomainLeavesWithoutItsChecksAndStaysNotNull() {
        source.run("""
                CREATE DOMAIN reach AS text NOT NULL CHECK (VALUE LIKE 'canary%'); CREATE DOMAIN inner_reach AS reach;
                CREATE DOMAIN positive AS int CHECK (VALUE > 0);
                CREATE TABLE t (id positive PRIMARY KEY, who inner_reach); INSERT INTO t VALUES (1, 'canary')""");
        mask("t.who=null");
        refused("t.who cannot take null", "NOT NULL");

        mask("t.who=name");
        sync.export().says("leaves without the checks of the domain", "reach");
        ferryMasked();

        assertThat(target.rows("SELECT conname FROM pg_constraint WHERE contype = 'c' AND conname ~ 'reach|positive'"))
                .containsExactly("positive_check");
    }

    @Test
    void checkSamplesSeveralLargeTables() {
        source.run("""
                CREATE TABLE a AS SELECT 'canary' || n || '@corp.test' AS "Reach me" FROM generate_series(1, 20000) n;
                CREATE TABLE b AS TABLE a; ANALYZE a, b""");

        paste(assertClean(sync.command("check", "primary").says(LINE + "a.Reach?me=email", LINE + "b.Reach?me=email")));

        ferryMasked();
    }

    @Test
    void aNewPathThatNoDocumentHasStopsTheExport() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, doc jsonb); INSERT INTO t VALUES (1, '{}'), (2, '{\"plan\": 1}'), (3, '{\"tel\": \"canary\"}')");
        mask("t.doc/tle=text", "t.doc/fax*=text");
        refused(LINE + "t.doc/tle matches nothing");

        mask("t.doc/tle", "t.doc/tel=text");
        ferryMasked();
        source.run("DELETE FROM t WHERE id = 3");
        ferryMasked();
    }
}
