package dev.recordferry.database.postgres.objectddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.objects.ObjectCatalog;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A PostgreSQL target gets the source's views, routines, triggers and policies, and follows their changes. */
class ObjectSyncTest extends SyncTest {
    private static final String TABLE_PARTS = """
            SELECT concat_ws(' ', adrelid::regclass, pg_get_expr(adbin, adrelid)) FROM pg_attrdef WHERE adrelid::regclass::text !~ 'recordferry'
            UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename !~ 'recordferry'
            UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE oid >= 16384 AND conrelid::regclass::text !~ 'recordferry' AND contype <> 'n'""";

    private Result follow(String change) {
        source.run(change);
        Result imported = sync.ferry();
        assertThat(imported.output()).doesNotContain("Could not");
        return imported;
    }

    private void assertSameSchema() {
        assertThat(objects(target)).isEqualTo(objects(source));
        assertThat(target.rows(TABLE_PARTS)).containsExactlyInAnyOrderElementsOf(source.rows(TABLE_PARTS));
    }

    private static List<SchemaObject> objects(TestDatabase database) {
        try (Sql sql = database.open()) {
            sql.run("BEGIN");
            return ObjectCatalog.read(sql).objects().carried();
        }
    }

    private TestDatabase administrator() {
        return ((PostgresServer.Database) target).asSuperuser();
    }

    @Test
    void routinesComeBeforeWhatCallsThemAndAreRecreatedUnderIt() {
        String users = """
                ALTER TABLE item ALTER a SET DEFAULT util.next(1), ADD CHECK (util.next(a) > 0);
                CREATE INDEX by_next ON item (util.next(a)); COMMENT ON INDEX by_next IS 'Speeds up lookups';
                CREATE VIEW listing AS SELECT id, note, util.next(a) FROM item GROUP BY id;""";
        source.run("CREATE TABLE zone (id int PRIMARY KEY)");
        source.run("CREATE FUNCTION zones() RETURNS bigint LANGUAGE sql BEGIN ATOMIC SELECT count(*) FROM zone; END");
        follow("""
                CREATE SCHEMA util;
                CREATE FUNCTION util.next(a int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT a + 1';
                CREATE FUNCTION twice(a int) RETURNS int IMMUTABLE LANGUAGE sql RETURN a * 2;
                CREATE TABLE item (id int PRIMARY KEY, a int, b int GENERATED ALWAYS AS (twice(a)) STORED, c bigint DEFAULT zones(), note text);
                CREATE FUNCTION label(item) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT $1.note';
                CREATE INDEX by_label ON item (label(item)); INSERT INTO item (id, a) VALUES (1, 1);""" + users);
        assertSameSchema();

        target.run("GRANT SELECT ON listing TO reader; REVOKE ALL ON FUNCTION util.next FROM PUBLIC");
        source.run("""
                DROP FUNCTION util.next CASCADE; ALTER TABLE item DROP CONSTRAINT item_pkey, ADD CONSTRAINT new_key PRIMARY KEY (id);
                CREATE FUNCTION util.next(a int) RETURNS bigint IMMUTABLE LANGUAGE sql AS 'SELECT a + 1';""" + users);
        List<SchemaObject> before = objects(target);
        sync.ferry("--dry-run");
        assertThat(objects(target)).isEqualTo(before);
        assertThat(sync.importRuns().output()).doesNotContain("Could not");
        assertSameSchema();
        assertThat(target.value("SELECT relacl FROM pg_class WHERE relname = 'listing'"))
                .contains("reader=r/");
        assertThat(target.value("SELECT proacl FROM pg_proc WHERE proname = 'next'"))
                .isEqualTo("{owner=X/owner}");

        follow("DROP SCHEMA util CASCADE; ALTER TABLE item RENAME c TO d");
        assertSameSchema();
    }

    @Test
    void columnsKeepTheSourcesOrder() {
        follow("""
                CREATE TABLE item (id int PRIMARY KEY, price int NOT NULL UNIQUE, twice int GENERATED ALWAYS AS (id * 2) STORED, label varchar(5));
                CREATE VIEW prices AS SELECT price FROM item; INSERT INTO item (id, price) VALUES (1, 5)""");
        target.run("INSERT INTO item (id, price) VALUES (2, 7)");

        follow("""
                ALTER TABLE item ADD next int GENERATED ALWAYS AS (id + 1) STORED, ADD new_price bigint; UPDATE item SET new_price = price;
                DROP VIEW prices; ALTER TABLE item DROP price; ALTER TABLE item RENAME new_price TO price; CREATE VIEW prices AS SELECT price FROM item;
                ALTER TABLE item ALTER price SET NOT NULL, ALTER price SET DEFAULT 1, ADD UNIQUE (price), ALTER label TYPE text;
                ALTER TABLE item ALTER twice SET EXPRESSION AS (id * 20), ADD note text""");

        String columns =
                "SELECT string_agg(attname || attnotnull, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'item'::regclass AND attnum > 0 AND NOT attisdropped";
        assertThat(target.value(columns)).isEqualTo(source.value(columns));
        assertThat(target.rows("SELECT price + twice FROM item ORDER BY id")).containsExactly("25", "47");
        assertSameSchema();
    }

    @Test
    void whatGeneratedColumnsUseChangesInPlaceAndAViewMayReplaceATable() {
        follow("""
                CREATE FUNCTION twice(a int) RETURNS int IMMUTABLE LANGUAGE sql RETURN a * 2; CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
                CREATE TABLE note (id int PRIMARY KEY, n int GENERATED ALWAYS AS (twice(id)) STORED, v tsvector GENERATED ALWAYS AS (to_tsvector('words', id::text)) STORED);
                CREATE TABLE users (id int PRIMARY KEY); CREATE VIEW everyone AS TABLE users; INSERT INTO users VALUES (1)""");

        follow(
                "ALTER FUNCTION twice RENAME TO doubled; ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR word WITH simple");
        assertSameSchema();

        follow(
                        "ALTER TABLE users RENAME TO accounts; CREATE VIEW users AS TABLE accounts; INSERT INTO users VALUES (2)")
                .says("users became a view");
        assertThat(target.rows("TABLE users UNION ALL TABLE everyone")).containsExactlyInAnyOrder("1", "2", "1", "2");
    }

    @Test
    void aBulkLoadedTableMayCallRoutines() {
        follow("""
                CREATE FUNCTION twice(a int) RETURNS int IMMUTABLE LANGUAGE sql RETURN a * 2;
                CREATE TABLE big (id int PRIMARY KEY, a int DEFAULT twice(1)); CREATE INDEX ON big (twice(a));
                CREATE FUNCTION everything() RETURNS SETOF big LANGUAGE sql AS 'TABLE big';
                INSERT INTO big SELECT generate_series(1, 50000)""");

        assertSameSchema();
        assertThat(target.value("SELECT count(*) FROM everything()")).isEqualTo("50000");
    }

    @Test
    void theTargetsOwnViewsAreRecreatedAroundAColumnOrStopTheImport() {
        follow("""
                CREATE TABLE item (id int PRIMARY KEY, label varchar(5), old int); INSERT INTO item VALUES (1, 'short', 1);
                CREATE VIEW carried AS SELECT label FROM item; CREATE FUNCTION one() RETURNS int LANGUAGE sql RETURN 1""");
        target.run("""
                CREATE VIEW labels AS SELECT label, one() FROM carried; COMMENT ON VIEW labels IS 'Ours'; GRANT SELECT (label) ON labels TO reader;
                CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER skip INSTEAD OF INSERT ON labels FOR EACH ROW EXECUTE FUNCTION skip();
                CREATE MATERIALIZED VIEW kept AS SELECT label FROM labels; CREATE INDEX ON kept (label);
                CREATE VIEW olds AS SELECT old FROM item""");
        List<SchemaObject> before = objects(target);

        follow("""
                DROP VIEW carried; ALTER TABLE item ALTER label TYPE varchar(50); CREATE VIEW carried AS SELECT label FROM item;
                DROP FUNCTION one""").says("function one() no longer comes from the source", "view labels depends on it");

        assertThat(objects(target)).isEqualTo(before);
        assertThat(target.value("SELECT label FROM kept")).isEqualTo("short");
        assertThat(target.value("SELECT attacl FROM pg_attribute WHERE attrelid = 'labels'::regclass AND attnum = 1"))
                .isEqualTo("{reader=r/owner}");

        source.run("ALTER TABLE item DROP old");
        sync.export();
        sync.refuses("import", "view olds", "column old on item");
        assertThat(objects(target)).isEqualTo(before);
    }

    @Test
    void triggersRulesAndPoliciesLeaveImportedRowsAlone() {
        source.run("CREATE ROLE sees_all LOGIN BYPASSRLS IN ROLE pg_read_all_data PASSWORD '%s'"
                .formatted(source.password()));
        sync.set("databases.source.user", "sees_all");
        follow("""
                CREATE TABLE parent (id serial PRIMARY KEY); CREATE TABLE child (id serial PRIMARY KEY, parent int REFERENCES parent);
                INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1, 1);
                CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER skip BEFORE INSERT ON child FOR EACH ROW EXECUTE FUNCTION skip(); ALTER TABLE child ENABLE ALWAYS TRIGGER skip;
                CREATE RULE keep AS ON DELETE TO child DO INSTEAD NOTHING;
                ALTER TABLE parent ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY nobody ON parent USING (false);
                ALTER TABLE child ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
                CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM parent JOIN child ON child.parent = parent.id""");
        follow("""
                ALTER TABLE child DISABLE TRIGGER skip, DISABLE RULE keep; DELETE FROM child; INSERT INTO child VALUES (2, 2), (3, 2);
                ALTER TABLE child ENABLE ALWAYS TRIGGER skip, ENABLE RULE keep""");
        follow("DELETE FROM parent WHERE id = 1");
        follow("ALTER TABLE child ADD other int REFERENCES parent DEFAULT 2");

        assertThat(administrator().rows("SELECT id FROM child ORDER BY 1")).containsExactly("2", "3");
        assertThat(target.value("TABLE total")).isEqualTo("2");
        sync.command("verify").succeeded();
        assertSameSchema();
        assertThat(target.rows("TABLE child")).isEmpty();
    }

    @Test
    void whatTheUserMayNotCreateIsNamedAndMadeOnceItCanBe() {
        String function = "CREATE FUNCTION size(text) RETURNS int IMMUTABLE STRICT LANGUAGE internal AS 'textlen'";
        source.run(function + """
                ; CREATE TABLE item (id int PRIMARY KEY, n int DEFAULT size('ab')); CREATE INDEX ON item (size(n::text));
                CREATE VIEW sizes AS SELECT size('a'); INSERT INTO item VALUES (1);
                CREATE FUNCTION privileged() RETURNS int SECURITY DEFINER LANGUAGE sql RETURN 1""");
        sync.export();
        assertThat(sync.command("check").output()).contains("function size(text)", "language internal", "view sizes");

        sync.importRuns().says("An administrator can", "LANGUAGE internal", "view sizes", "GRANT EXECUTE");
        sync.assertSame();
        assertThat(target.value("SELECT proacl FROM pg_proc WHERE proname = 'privileged'"))
                .isEqualTo("{owner=X/owner}");

        administrator().run(function);
        follow("INSERT INTO item VALUES (2)");
        assertSameSchema();
    }

    @Test
    void materializedViewsFollowTheRowsOfWhatTheyRead() {
        follow("""
                CREATE TABLE event (id int PRIMARY KEY, n int) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF event DEFAULT;
                CREATE TABLE other (id int PRIMARY KEY); INSERT INTO event VALUES (50, 1);
                CREATE VIEW late AS TABLE rest; CREATE MATERIALIZED VIEW shares AS SELECT id, 6 / n AS share FROM late; CREATE UNIQUE INDEX ON shares (id);
                CREATE MATERIALIZED VIEW all_shares AS SELECT sum(share) FROM shares;
                CREATE MATERIALIZED VIEW stamp AS SELECT clock_timestamp(), count(*) FROM other""");
        String stamp = target.value("TABLE stamp");

        follow("INSERT INTO event VALUES (51, 2)");
        assertThat(target.value("TABLE all_shares")).isEqualTo("9");

        source.run("INSERT INTO event VALUES (52, 0)");
        sync.ferry().says("Could not refresh the materialized view shares", "division by zero");

        follow("CREATE TABLE early PARTITION OF event FOR VALUES FROM (0) TO (10); UPDATE event SET n = 3 WHERE n = 0");
        assertThat(target.value("TABLE all_shares")).isEqualTo("11");
        assertThat(target.value("TABLE stamp")).isEqualTo(stamp);
        assertSameSchema();
    }

    @Test
    void aColumnMayHaveAViewsRowType() {
        follow("""
                CREATE TABLE item (id int PRIMARY KEY, name text); CREATE VIEW listing AS SELECT id, name FROM item;
                CREATE TYPE change AS (before listing, after listing);
                CREATE TABLE archive (id int PRIMARY KEY, was listing, changes change[]);
                INSERT INTO item VALUES (1, 'pen'); INSERT INTO archive SELECT 1, listing FROM listing""");

        assertThat(target.value("SELECT (was).name FROM archive")).isEqualTo("pen");
        assertSameSchema();

        follow("""
                CREATE TABLE place (id serial PRIMARY KEY); CREATE TABLE shelf () INHERITS (place);
                ALTER TABLE item ADD price int; CREATE VIEW prices AS SELECT price FROM item;
                ALTER TABLE archive ADD place place, ADD price prices; UPDATE archive SET price = ROW(3)""");
        assertThat(target.value("SELECT (price).price FROM archive")).isEqualTo("3");
        assertSameSchema();
    }

    @Test
    void aColumnBecomesGeneratedOnceItsFunctionArrives() {
        source.run("""
                CREATE FUNCTION twice(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * n';
                CREATE TABLE item (id int PRIMARY KEY, doubled int NOT NULL GENERATED ALWAYS AS (twice(id)) STORED UNIQUE);
                COMMENT ON COLUMN item.doubled IS 'Computed'; CREATE VIEW listing AS TABLE item; INSERT INTO item VALUES (1)""");
        sync.exporter("excludedObjects", "twice").ferry().says("Could not create the generated columns");
        target.run("CREATE VIEW own AS SELECT doubled FROM item");

        sync.exporter("excludedObjects", null).ferry().says("item.doubled is a generated column now");

        target.run("INSERT INTO item VALUES (7)");
        assertThat(target.rows("TABLE own")).containsExactlyInAnyOrder("2", "14");
        target.run("DROP VIEW own");
        assertSameSchema();
    }

    @Test
    void oldCopiesGiveUpTheNamesThatTheSourceUsesAgain() {
        follow("""
                CREATE TABLE item (id int GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY);
                CREATE TABLE build (id serial PRIMARY KEY, item int REFERENCES item);
                CREATE VIEW builds AS SELECT id FROM build; INSERT INTO item VALUES (1); INSERT INTO build VALUES (1, 1)""");

        Result imported = follow("""
                ALTER TABLE item RENAME TO product;
                CREATE TABLE all_builds (id int PRIMARY KEY, item int) PARTITION BY RANGE (id);
                ALTER TABLE all_builds ATTACH PARTITION build FOR VALUES FROM (0) TO (100); INSERT INTO build VALUES (2, 1)""");

        imported.says("build became a partition of all_builds");
        assertThat(target.rows("TABLE builds")).containsExactlyInAnyOrder("1", "2");
        target.run("DROP TABLE item, "
                + target.value("SELECT tablename FROM pg_tables WHERE tablename ~ '^build_before'"));
        assertSameSchema();
        assertThat(target.value("SELECT pg_get_serial_sequence('product', 'id')"))
                .isEqualTo("public.item_id_seq");
        follow("INSERT INTO build VALUES (3, 1)");
        sync.command("verify").succeeded();
    }

    @Test
    void serialAndIdentityColumnsTurnIntoEachOtherAndKeepCounting() {
        follow("""
                CREATE TABLE a (id serial PRIMARY KEY); CREATE TABLE b (id int GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY);
                INSERT INTO a DEFAULT VALUES; INSERT INTO b DEFAULT VALUES""");

        follow("""
                DROP SEQUENCE a_id_seq CASCADE; ALTER TABLE a ALTER id ADD GENERATED BY DEFAULT AS IDENTITY;
                ALTER TABLE b ALTER id DROP IDENTITY; CREATE SEQUENCE b_id_seq AS int OWNED BY b.id;
                ALTER TABLE b ALTER id SET DEFAULT nextval('b_id_seq')""");

        assertSameSchema();
        assertThat(target.rows("SELECT sequencename FROM pg_sequences"))
                .containsExactlyInAnyOrder("a_id_seq", "b_id_seq");
        assertThat(target.rows("SELECT 1 WHERE nextval('a_id_seq') > 1000 AND nextval('b_id_seq') > 1000"))
                .hasSize(1);
    }

    @Test
    void aGeneratedColumnFollowsItsFunctionWhenTheSourceComputesItAgain() {
        String function =
                "CREATE OR REPLACE FUNCTION price(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT %s * n';";
        follow(function.formatted(2) + """
                CREATE TABLE item (id int PRIMARY KEY, cost int, price int GENERATED ALWAYS AS (price(cost)) STORED);
                INSERT INTO item VALUES (1, 10), (2, 10)""");

        follow(function.formatted(3) + "UPDATE item SET cost = cost WHERE id = 2");

        assertThat(target.rows("SELECT price FROM item ORDER BY id")).containsExactly("20", "30");
    }

    @Test
    void aSequenceThatAnOldCopyStillUsesIsNoDifference() {
        follow("CREATE TABLE a (id serial PRIMARY KEY); CREATE TABLE b (LIKE a INCLUDING ALL)");

        follow("DROP TABLE b");

        sync.command("verify").succeeded();
    }

    @Test
    void anUnloggedTableThatLostItsRowsIsReloaded() {
        String created =
                follow("CREATE UNLOGGED TABLE cache (id int PRIMARY KEY)").output();
        assertThat(created + follow("INSERT INTO cache VALUES (1), (2)").output())
                .doesNotContain("Reloading");
        target.run("TRUNCATE cache");

        follow("INSERT INTO cache VALUES (3)").says("Reloading cache");
        assertThat(target.rows("SELECT id FROM cache ORDER BY id")).containsExactly("1", "2", "3");
    }
}
