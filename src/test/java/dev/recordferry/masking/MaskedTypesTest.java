package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Plugin;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Masks on PostgreSQL's nested and rarer types. Each run is verified, so results are spelled as the server spells them. */
class MaskedTypesTest extends MaskedSyncTest {
    /** Fifty texts made of all that hstore, composites, arrays and JSON must quote. */
    private static final String ODD_TEXTS = """
            SELECT setseed(0.5);
            CREATE TEMP TABLE odd AS SELECT n, (
              SELECT string_agg((ARRAY['"', '\\', ',', '(', ')', '{', '}', ' ', '=>', 'NULL', 'é', E'\\n', E'\\t', '', 'a'])[1 + floor(random() * 15)], '')
              FROM generate_series(0, n % 6)) AS x FROM generate_series(1, 50) n;
            """;

    @Test
    void pathsReachIntoHstoreAndKeysAreMasked() {
        source.run(ODD_TEXTS + """
                CREATE EXTENSION hstore;
                CREATE TABLE t (id int PRIMARY KEY, part hstore, whole hstore NOT NULL, list hstore[], doc jsonb);
                INSERT INTO t SELECT n, hstore(ARRAY['mail', 'canary' || x, x, x, 'none', NULL]),
                  hstore(ARRAY['canary' || x, 'canary', 'canary2', NULL, 'a_plan_with_a_long_name', x, 'cfg', '{"on": "yes", "canary": "canary"}']),
                  ARRAY[hstore('mail', 'canary' || x), ''],
                  jsonb_build_object('canary' || x, jsonb_build_object('canary', x, 'canary3', 1), 'a_plan_with_a_long_name', x) FROM odd""");
        mask(
                "t.part/mail=email",
                "t.whole=text",
                "t.whole/a_plan*=keep",
                "t.whole/a_plan_with_a_long_name=keep",
                "t.whole/cfg/on=keep");
        mask("t.list/mail=email", "t.doc=text", "t.doc/a_plan_with_a_long_name=keep");

        ferryMasked();

        String kept = "SELECT part - 'mail'::text, whole -> 'a_plan_with_a_long_name', cardinality(akeys(whole)),"
                + " (whole -> 'cfg')::json ->> 'on', doc -> 'a_plan_with_a_long_name' FROM t ORDER BY id";
        assertThat(target.rows(kept)).isEqualTo(source.rows(kept));
    }

    @Test
    void pathsReachIntoCompositesAndRowTypes() {
        source.run(ODD_TEXTS + """
                CREATE DOMAIN code AS varchar(20) NOT NULL;
                CREATE TYPE mood AS ENUM ('up', 'down');
                CREATE TYPE place AS ("Street name" char(12), lat numeric(8, 6), tags text[], doc jsonb);
                CREATE TYPE reach AS (mail code, note text, born date, seen timestamptz(0), m mood, span interval, raw bytea, homes place[]);
                CREATE TABLE person (id int PRIMARY KEY, mail text NOT NULL);
                CREATE TABLE t (id int PRIMARY KEY, part reach, whole reach, was person);
                INSERT INTO t (id, part, was) SELECT n, ('canary', x, '2001-02-03', now(), 'down', '1 day', 'x',
                  ARRAY[('canary', 51.5, ARRAY[x, NULL], jsonb_build_object('who', 'canary', 'x', x))::place, NULL])::reach,
                  (n, 'canary')::person FROM odd;
                UPDATE t SET whole = part""");
        mask(
                "person.mail=email",
                "t.whole=text",
                "t.was/id=keep",
                "t.was/mail=null",
                "t.part=keep",
                "t.part/mail=email");
        mask(
                "t.part/born=date",
                "t.part/homes/*/street?name=address",
                "t.part/homes/lat=coordinate",
                "t.part/homes/doc/who=name");

        ferryMasked();

        String kept =
                "SELECT (part).note, (part).span, (part).homes[1].tags, (part).homes[1].doc -> 'x', (was).id FROM t ORDER BY id";
        assertThat(target.rows(kept)).isEqualTo(source.rows(kept));
        assertThat(target.rows(
                        "SELECT DISTINCT (whole).born, (whole).m, (whole).homes[1].lat, length((part).mail) FROM t"))
                .containsExactly("1970-01-02|up|0.000000|20");

        mask("t.part/mial=email");
        refused("has no member mial");
        mask("t.part/mial", "t.part/m=email");
        refused("in its member m");
    }

    @Test
    void aPathThatNoValueHasIsRefused() {
        source.run("""
                CREATE EXTENSION hstore; CREATE TYPE box_of AS (doc json);
                CREATE TABLE t (id int PRIMARY KEY, a text, b hstore, c box_of[]);
                INSERT INTO t VALUES (1, '{"mail": "canary"}', 'mail=>canary', ARRAY[ROW('{"mail": "canary"}')::box_of]), (2, 'canary: no JSON', '', NULL)""");
        mask("t.a/mial=email", "t.b/mial=email", "t.c/*/doc/mial=email", "t.c=keep");

        refused("t.a/mial matches nothing", "t.b/mial matches nothing", "t.c/*/doc/mial matches nothing");
    }

    @Test
    void maskLocalePicksTheLanguage() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, who varchar(9)); INSERT INTO t VALUES (1, 'canary')");
        mask("t.who=name");
        ferryMasked();
        sync.exporter("maskLocale", "ru");

        ferryMasked();

        assertThat(target.value("SELECT who FROM t")).matches("[\\p{IsCyrillic} ]+");
    }

    @Test
    void blankFitsEveryType() {
        source.run("""
                CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION cube;
                CREATE TYPE mood AS ENUM ('up', 'down'); CREATE TYPE span AS RANGE (subtype = text);
                CREATE TYPE pair AS (a char(7), b int[]); CREATE DOMAIN words AS tsvector;
                CREATE TABLE t AS SELECT 'canary'::words a, '<a>canary</a>'::xml b, '[canary,z)'::span c, '[1,2)'::int4range d,
                  '{[1,2)}'::int4multirange e, '1 day'::interval f, B'101'::bit(3) g, B'11'::varbit h, '08:00:2b:01:02:03'::macaddr i,
                  '01:02'::time j, '01:02+03'::timetz k, 'down'::mood l, '1.5'::money m, 7::oid n, '10.1/16'::cidr o, '(1.5,-2e30)'::point p,
                  '((1,1),(2,2))'::box q, '<(1,1),2>'::circle r, '((1,1),(2,2),(3,1))'::polygon s, '{1,2,3}'::line u, 'canary'::ltree v,
                  'canary=>1'::hstore w, ('canary', '{1}')::pair x, '{canary}'::text[] y, 'canary'::char(9) z, 'canary'::bytea aa,
                  now() ab, '"canary"'::jsonb ac, 1.5::numeric(3, 2) ad, 'canary'::tsquery ae, '$.canary'::jsonpath af, '1/2'::pg_lsn ag,
                  '(1,2)'::cube ah, '[(1,1),(2,2)]'::path ai, '::1'::inet aj, gen_random_uuid() ak, true al, 1.5::real am""");
        mask("t.*=blank");

        ferryMasked();

        assertThat(target.value("SELECT d, f, g, l, p, ad FROM t")).isEqualTo("empty|00:00:00|000|up|(0,0)|0.00");
    }

    @Test
    void rareTypesCanBeUniqueAndPointsMove() {
        source.run("""
                CREATE TABLE t (a macaddr PRIMARY KEY, b macaddr8 UNIQUE, c cidr UNIQUE, d bit(70) UNIQUE, p point, e macaddr[], f box[]);
                INSERT INTO t SELECT ('08:00:2b:01:02:0' || n)::macaddr, ('08:00:2b:01:02:0' || n)::macaddr8, ('10.' || n || '/16')::cidr,
                  n::bit(70), point(-0.00001 * n, 51.5), '{08:00:2b:01:02:03}', '{(2,2),(1,1);(4,4),(3,3)}' FROM generate_series(1, 9) n""");
        mask("t.*=hash", "t.p=coordinate", "t.f=value((1,1),(0,0))");

        ferryMasked();

        assertThat(
                        target.value(
                                "SELECT count(*) FROM t WHERE a::text NOT LIKE '08:00:2b%' AND p[0] < -9 AND abs(p[1] - 51.5) > 4"))
                .isEqualTo("9");
    }

    @Test
    void aPluginKeepsANameThatIsNowBuiltIn() throws IOException {
        sync.write("own/Own.java", """
                public class Own implements dev.recordferry.api.MaskRule {
                    public String name() { return "city"; }
                    public String mask(Input input) { return "Atlantis"; }
                }""");
        sync.write("own/META-INF/services/dev.recordferry.api.MaskRule", "Own");
        Plugin.build(sync.folder.resolve("own"), sync.folder);
        source.run("CREATE TABLE t (id int PRIMARY KEY, town text); INSERT INTO t VALUES (1, 'canary')");
        mask("t.town=city");

        ferryMasked();

        assertThat(target.value("SELECT town FROM t")).isEqualTo("Atlantis");
    }
}
