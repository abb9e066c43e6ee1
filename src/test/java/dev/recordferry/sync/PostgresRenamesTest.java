package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PostgresRenamesTest extends RenamesContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.POSTGRES, folder);
    }

    @Override
    protected String uuid() {
        return "gen_random_uuid()";
    }

    @Test
    void aWholeSchemaFollowsItsNewName() {
        source.run("""
                CREATE SCHEMA app;
                COMMENT ON SCHEMA app IS 'the app';
                CREATE TYPE app.mood AS ENUM ('app.friends', 'fine');
                CREATE DOMAIN app.moods AS app.mood[] CHECK (VALUE <> '{}');
                CREATE SEQUENCE app.tickets;
                SELECT setval('app.tickets', 70);
                CREATE FUNCTION app.shout(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT upper($1)';
                CREATE TABLE app.friends (id serial PRIMARY KEY, name text DEFAULT app.shout('app.friends'),
                  mood app.mood DEFAULT 'fine', moods app.moods) WITH (fillfactor = 70);
                CREATE INDEX loud ON app.friends (app.shout(name));
                COMMENT ON TABLE app.friends IS 'see app.friends';
                COMMENT ON COLUMN app.friends.name IS 'a name';
                COMMENT ON INDEX app.loud IS 'loud';
                CREATE TABLE app.best (since date) INHERITS (app.friends);
                CREATE TABLE app.visits (day int PRIMARY KEY, friend int REFERENCES app.friends) PARTITION BY RANGE (day);
                CREATE TABLE app.early PARTITION OF app.visits FOR VALUES FROM (0) TO (10);
                CREATE VIEW public.seen AS SELECT friends.name, day FROM app.friends JOIN app.visits ON friend = friends.id;
                CREATE FUNCTION app.total(app.mood) RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM App.Friends f';
                CREATE FUNCTION app.days() RETURNS bigint LANGUAGE sql SET search_path = app AS 'SELECT count(*) FROM visits';
                CREATE FUNCTION app.dynamic() RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE ''TABLE app.visits''; RETURN 1; END';
                CREATE VIEW app.needs_dynamic AS SELECT app.dynamic();
                CREATE FUNCTION app.keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
                CREATE TRIGGER friends BEFORE INSERT ON app.friends FOR EACH ROW EXECUTE FUNCTION app.keep();
                INSERT INTO app.friends (name, mood) VALUES ('Ada', 'app.friends');
                INSERT INTO app.visits VALUES (1, 1)""");
        sync.importer("schemas.app", "it's \"Next\"").importer("tables.friends.name", "user");

        assertThat(sync.ferry()
                        .says("function app.dynamic()", "view app.needs_dynamic", "cannot follow")
                        .output())
                .doesNotContain("Could not", "lacks");
        source.run("ALTER TYPE app.mood ADD VALUE 'new'");
        source.run("ALTER TABLE app.friends ADD next_mood app.mood; INSERT INTO app.friends (mood) VALUES ('new')");
        sync.ferry();
        sync.importRuns("--resync");
        sync.command("verify").succeeded();

        assertThat(target.rows("SELECT 1 FROM pg_namespace WHERE nspname = 'app'"))
                .isEmpty();
        assertThat(target.rows("""
                SELECT name, day, $.total('fine'), $.days(), nextval('$$.tickets') > 70,
                  obj_description('$$.user'::regclass), (SELECT count(*) FROM pg_trigger WHERE tgname = 'friends')
                FROM seen""".replace("$$", "\"it''s \"\"Next\"\"\"").replace("$", "\"it's \"\"Next\"\"\"")))
                .containsExactly("Ada|1|2|1|t|see app.friends|1");
        sync.importer("schemas.ap", "typo").command("import").failed(2, "schemas.ap names a schema", "app");
    }

    @Test
    @BulkRows(100)
    void bulkLoadsUseTheNewNamesAndFill() {
        source.run("""
                CREATE SCHEMA app;
                CREATE TABLE app.friends AS SELECT id FROM generate_series(1, 200) id;
                ALTER TABLE app.friends ADD PRIMARY KEY (id);
                CREATE TABLE app.notes AS TABLE app.friends""");
        target.run("""
                CREATE SCHEMA next;
                CREATE DOMAIN next.code AS char(3) NOT NULL;
                CREATE TABLE next.t (id int PRIMARY KEY, token uuid UNIQUE NOT NULL, code next.code)""");
        sync.importer("createTables", true)
                .importer("schemas.app", "next")
                .importer("tables.friends.name", "t")
                .importer("tables.*.fill.token", "gen_random_uuid()")
                .importer("tables.friends.fill.code", "t.id");

        sync.ferry();

        assertThat(target.rows("SELECT count(DISTINCT token), max(code::int) FROM next.t JOIN next.notes USING (id)"))
                .containsExactly("200|200");
        sync.importer("tables.friends.fill.token", "id + 1").refuses("check", "fill.token", "is of type uuid");
    }

    @Test
    void aNewTableTakesNothingFromAnotherWithItsOldOrNewName() {
        sync.both("CREATE TABLE friends (id serial PRIMARY KEY)");
        source.run("CREATE TABLE follows (id int PRIMARY KEY)");
        sync.importer("createTables", true).importer("excludedTypes", "follows").export();

        sync.importer("tables.friends.name", "follows").refuses("import", "its excluded follows");
        sync.importer("tables.friends.name", "pals").refuses("import", "friends_pkey", "friends_id_seq");
    }

    @Test
    void theDefaultSchemaMovesWithoutItsExtensions() {
        source.run("""
                CREATE EXTENSION citext;
                CREATE TABLE friends (id serial PRIMARY KEY, name citext);
                CREATE VIEW ada AS SELECT id FROM friends WHERE name = 'ADA';
                CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM friends';
                CREATE SCHEMA app;
                CREATE TABLE app.notes (friend int REFERENCES friends);
                INSERT INTO friends (name) VALUES ('Ada');
                INSERT INTO app.notes VALUES (1)""");

        sync.importer("schemas.public", "next").importer("schemas.app", "public");
        assertThat(sync.ferry().says("function total()", "cannot follow").output())
                .doesNotContain("Could not", "lacks");

        assertThat(target.rows("SELECT id FROM next.ada JOIN public.notes ON friend = id"))
                .containsExactly("1");
        sync.command("verify").succeeded();
    }
}
