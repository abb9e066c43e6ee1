package dev.recordferry.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PostgresHistoryTest extends HistoryContract {
    @Override
    Engine engine() {
        return Engine.POSTGRES;
    }

    @Override
    String writer() {
        return "owner";
    }

    @Override
    String setAuthor(String author) {
        return "SET LOCAL recordferry.author = '" + author + "'";
    }

    @Override
    String waiters() {
        return "SELECT 1 FROM pg_locks WHERE NOT granted";
    }

    @Override
    Sync newSync() {
        return LogSync.postgres(folder);
    }

    @Override
    String oddSession() {
        return "SET TimeZone = 'Asia/Kathmandu'; SET DateStyle = 'ISO, DMY'; SET IntervalStyle = sql_standard; SET extra_float_digits = -10; SET bytea_output = escape";
    }

    @Override
    List<List<String>> awkwardValues() {
        db.run("CREATE TYPE pair AS (a int, b text)");
        return List.of(
                List.of("numeric", "1.5", "1.50"),
                List.of("float8", "0.1::float8 + 0.2", "0.3"),
                List.of("real", "'-0'", "0"),
                List.of("bytea", "'\\x005c22ff'", "''"),
                List.of("timestamptz", "'2026-03-04 05:06:07.123456+01'", "'infinity'"),
                List.of("interval", "'-1 day -2 hours'", "'-26 hours'"),
                List.of("text[]", "'[0:2]={\"a,b\",NULL,\"\\\"\\\\\"}'", "'{}'"),
                List.of("json", "'{\"b\": 1,  \"b\": \"\\u0000\"}'", "'{\"b\":1}'"),
                List.of("jsonb", "'null'", "NULL"),
                List.of("point", "'(1,2)'", "'(1,3)'"),
                List.of("pair", "'(,)'", "NULL"),
                List.of("money", "12.34", "1"),
                List.of("boolean", "true", "false"),
                List.of("char(4)", "'a'", "'A'"),
                List.of("text", "''", "'\"'"),
                List.of("text", "repeat('\"\", \\\\%2C😀(' || chr(10), 30000)", "'NULL'"));
    }

    @Test
    void aVirtualColumnIsLeftOutAndNeverRecordedAsNull() {
        db.run(
                "CREATE TABLE item (id int PRIMARY KEY, qty int, twice int GENERATED ALWAYS AS (qty * 2) VIRTUAL, note text)");
        db.run("INSERT INTO item (id, qty) VALUES (1, 1), (2, 2)");
        enable("item");
        String then = db.value("SELECT to_json(clock_timestamp()) #>> '{}'");
        db.run(
                "UPDATE item SET qty = 5; DELETE FROM item WHERE id = 1; ALTER TABLE item ADD thrice int GENERATED ALWAYS AS (qty * 3); DELETE FROM item");

        assertThat(history("show", "item").succeeded().output()).contains("qty").doesNotContain("twice", "thrice");
        assertThat(history("at", "item", "1", then).succeeded().output())
                .contains("qty")
                .doesNotContain("twice");
        revert("item", "2", then).succeeded();
        assertThat(db.value("SELECT twice FROM item")).isEqualTo("4");
    }

    @Test
    void writesAreStillRecordedAfterTheSchemaIsRenamedAndAnotherTakesItsName() {
        String create = "CREATE SCHEMA app; CREATE TABLE app.item (id int PRIMARY KEY, v int)";
        db.run(create + """
                ; CREATE FUNCTION app.bump() RETURNS trigger LANGUAGE plpgsql AS
                  $$ BEGIN EXECUTE format('UPDATE %s SET v = 3', TG_RELID::regclass); RETURN NULL; END $$;
                CREATE TRIGGER "0" AFTER UPDATE ON app.item FOR EACH ROW WHEN (NEW.v = 2) EXECUTE FUNCTION app.bump()""");
        enable("app.item");
        try (Sql application = db.open()) {
            application.run("INSERT INTO app.item VALUES (1, 1)");
            db.run("ALTER SCHEMA app RENAME TO \"Was 100%\"");
            application.run("UPDATE \"Was 100%\".item SET v = 2; ALTER SCHEMA \"Was 100%\" RENAME TO was; " + create);
            enable("app.item");
            application.run(
                    "UPDATE was.item SET id = 2; INSERT INTO was.item VALUES (3, 1); DELETE FROM was.item WHERE id = 3; TRUNCATE was.item");
        }

        assertThat(entries("app.item")).isEmpty();
        String log = db.value(
                "SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND relnamespace = 'was'::regnamespace AND relname <> 'item'");
        assertThat(db.rows("SELECT concat_ws(' ', operation, row_key, old ->> 'v') FROM " + log
                        + " WHERE operation <> 'enable' ORDER BY id"))
                .containsExactly(
                        "insert 1",
                        "update 1 1",
                        "update 1 2",
                        "moved 1",
                        "update 2",
                        "insert 3",
                        "delete 3 1",
                        "truncate 2 3");
        enable("was.item");
        assertThat(entries("was.item")).hasSize(7);
    }

    private TestDatabase superuser() {
        return ((PostgresServer.Database) db).asSuperuser();
    }

    @Override
    Connection application() throws SQLException {
        superuser()
                .run(
                        "DO $$ BEGIN CREATE ROLE application LOGIN; EXCEPTION WHEN duplicate_object THEN END $$; GRANT ALL ON item TO application");
        return DriverManager.getConnection(db.url(), "application", "");
    }

    @Test
    void neitherDefaultPrivilegesNorAWritersSearchPathReachTheHistory() throws SQLException {
        db.run("CREATE TABLE item (id int PRIMARY KEY)");
        try (Connection connection = application();
                Statement statement = connection.createStatement()) {
            db.run("""
                    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO application; ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO application;
                    CREATE SCHEMA own; CREATE FUNCTION own.clock_timestamp() RETURNS timestamptz RETURN '2000-01-01'::timestamptz;
                    GRANT USAGE ON SCHEMA own TO application""");
            enable("item");
            statement.execute(
                    "SET search_path = own, pg_catalog, public; INSERT INTO item VALUES (1); CREATE TEMP TABLE mine (id int PRIMARY KEY)");

            assertThat(entries("item", "--since", "1h")).hasSize(1);
            assertThatThrownBy(() -> statement.execute("TABLE " + log())).hasMessageContaining("permission denied");
            assertThatThrownBy(() -> statement.execute(
                            "CREATE TRIGGER t AFTER INSERT ON mine FOR EACH ROW EXECUTE FUNCTION " + log() + "()"))
                    .hasMessageContaining("permission denied");
        }
    }

    /** With pg_catalog last on the path, anything that the trigger left unqualified would find one of these first. */
    @Test
    void theTriggerLooksUpNothingOnTheWritersPath() {
        db.run("""
                CREATE TABLE t (id text, n int, d numeric, at timestamptz, j json, PRIMARY KEY (id, n)); CREATE SCHEMA own;
                CREATE FUNCTION own.trap() RETURNS int LANGUAGE plpgsql AS 'BEGIN RAISE ''looked up on the path''; END';
                CREATE TYPE own.text AS (); CREATE TYPE own.oid AS (); CREATE TYPE own.regclass AS ()""");
        enable("t");
        db.run(String.join(";", db.rows("""
                SELECT format('CREATE FUNCTION own.%I(%s) RETURNS int LANGUAGE sql AS ''SELECT own.trap()''', proname, oidvectortypes(proargtypes))
                FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace AND oidvectortypes(proargtypes) !~ '"any"|record'
                  AND proname IN (SELECT (regexp_matches(prosrc, '(\\w+)[(]', 'g'))[1] FROM pg_proc WHERE prosecdef)
                UNION ALL
                SELECT format('CREATE FUNCTION own.same(%1$s, %1$s) RETURNS int RETURN own.trap();
                  CREATE OPERATOR own.= (FUNCTION = own.same, LEFTARG = %1$s, RIGHTARG = %1$s)', kind)
                FROM unnest(ARRAY['text', 'int', 'oid', 'numeric', 'timestamptz']) kind""")));

        db.run("""
                SET search_path = own, pg_catalog, public; INSERT INTO t VALUES ('a', 1, 1, '2026-01-01 00:00+00', '1');
                UPDATE t SET d = 2, at = NULL, j = '2'; UPDATE t SET n = 2; DELETE FROM t""");

        assertThat(entries("t"))
                .hasSize(4)
                .contains("update {'id':'a','n':1} {'d':1,'at':'2026-01-01 00:00:00+00','j':'1'}");
    }

    @Test
    void anOpenSessionWritesThroughAnyMigration() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, v int, d date); INSERT INTO t VALUES (1, 1, '2026-03-04')");
        enable("t");
        try (Sql sql = db.open()) {
            sql.run("UPDATE t SET v = 2");
            sql.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            db.run("ALTER TABLE t ADD w int DEFAULT 7; ALTER TABLE t RENAME id TO nr");
            sql.run("UPDATE t SET w = 8; COMMIT");
            db.run("ALTER TABLE t ALTER v TYPE text, ALTER nr TYPE bigint");
            sql.run(
                    "DO $$ BEGIN SET LOCAL DateStyle = German; UPDATE t SET v = 'x', d = NULL; SET LOCAL DateStyle = ISO; END $$");
            db.run("ALTER TABLE t ADD id bigint DEFAULT 1; ALTER TABLE t DROP nr; ALTER TABLE t ADD PRIMARY KEY (id)");
            sql.run("UPDATE t SET v = 'y'");
        }

        assertThat(entries("t", "1"))
                .containsExactly(
                        "update {'id':1} {'v':'1'}",
                        "update {'id':1} {'w':7}",
                        "update {'id':1} {'v':'2','d':'2026-03-04'}",
                        "update {'id':1} {'v':'x'}");
        db.run("ALTER TABLE t DISABLE TRIGGER USER");
        command("check").failed(1, "missing or disabled");
        enable("t");
        db.run("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (w)");
        command("check").failed(1, "primary key has changed");
        enable("t");
        db.run("ALTER SCHEMA public RENAME TO shop");
        command("check").failed(1, "schema was renamed");
        enable("shop.t");
        db.run("DELETE FROM shop.t");
        assertThat(entries("t")).hasSize(5);
    }

    @Test
    void aSessionNoticesEachKindOfMigrationThatFollowsAnEnable() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, a int, b int); INSERT INTO t VALUES (1, 0, 0)");
        try (Sql sql = db.open()) {
            for (String migration : List.of("ALTER a TYPE bigint", "ADD c int", "RENAME b TO d", "DROP d")) {
                enable("t");
                sql.run("UPDATE t SET a = a + 1");
                db.run("ALTER TABLE t " + migration);
                sql.run("UPDATE t SET a = a + 1" + (migration.startsWith("ADD") ? ", c = 1" : ""));
            }
        }

        assertThat(entries("t")).hasSize(8).contains("update {'id':1} {'a':3,'c':null}");
        assertThat(db.rows("SELECT places IS NULL FROM " + log() + " WHERE operation = 'update' ORDER BY id"))
                .as("which entries took the shortcut")
                .containsExactly("t", "f", "t", "f", "t", "f", "t", "f");
    }

    @Test
    void theGeneralWaySpellsValuesAsTheShortcutDoes() {
        List<List<String>> columns = awkwardValues();
        for (String table : List.of("quick", "general")) {
            db.run(IntStream.range(0, columns.size())
                    .mapToObj(i -> "c" + i + " " + columns.get(i).get(0))
                    .collect(joining(", ", "CREATE TABLE " + table + " (id text PRIMARY KEY, pad int, ", ")")));
        }
        db.run("ALTER TABLE quick DROP pad");
        enable("quick", "general");
        db.run("ALTER TABLE general DROP pad");
        for (String table : List.of("quick", "general")) {
            db.run(columns.stream()
                    .map(column -> column.get(1))
                    .collect(joining(", ", "INSERT INTO " + table + " VALUES ('a,\"%\\', ", ")")));
            db.run(oddSession()
                    + IntStream.range(0, columns.size())
                            .mapToObj(i -> "c" + i + " = " + columns.get(i).get(2))
                            .collect(joining(", ", "; UPDATE " + table + " SET ", "; DELETE FROM " + table)));
        }

        assertThat(entries("general")).hasSize(3).isEqualTo(entries("quick"));
    }

    @Test
    void coversPartitionsWithTheirOwnOrderOfColumns() {
        db.run("""
                CREATE TABLE p (id int PRIMARY KEY, v text, secret text) PARTITION BY RANGE (id);
                CREATE TABLE low (secret text, v text, id int NOT NULL); ALTER TABLE p ATTACH PARTITION low FOR VALUES FROM (0) TO (10)""");
        history("enable", "low").failed(1, "Enable history on p");
        superuser().run(enable("p", "--exclude", "secret", "--print").output());
        db.run("""
                CREATE TABLE high PARTITION OF p FOR VALUES FROM (10) TO (20); ALTER TABLE p RENAME secret TO token;
                INSERT INTO p VALUES (1, 'a', 'hush'), (2, 'b', 'hush'); UPDATE p SET id = 11 WHERE id = 1; TRUNCATE p""");

        assertThat(entries("p"))
                .containsExactly(
                        "insert {'id':1} {}",
                        "insert {'id':2} {}",
                        "delete {'id':1} {'v':'a','id':1}",
                        "insert {'id':11} {}",
                        "truncate {'id':11} {'id':11,'v':'a'}",
                        "truncate {'id':2} {'v':'b','id':2}");
        command("check").failed(1, "A TRUNCATE of high");
        enable("p");
        command("check").succeeded();
    }

    @Test
    void tellsRowsApartWhoseKeysOneStatementShifts() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        enable("t");
        String before = now();
        db.run("UPDATE t SET id = id + 1; UPDATE t SET v = 'later' WHERE id = 2");

        assertThat(Stream.of("1", "2", "3", "4").map(id -> at("t", id, before)))
                .containsExactly("{'id':1,'v':'a'}", "{'id':2,'v':'b'}", "{'id':3,'v':'c'}", "null");
    }

    @Test
    void writesGoOnWhenARestoreGaveTheTablesOidToAnIndex() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, v int)");
        enable("t");
        db.run(db.value(
                "SELECT replace(pg_get_functiondef('%s()'::regprocedure), 't'::regclass::oid::text, 't_pkey'::regclass::oid::text)"
                        .formatted(log())));
        db.run("INSERT INTO t VALUES (1, 1); UPDATE t SET v = 2");

        assertThat(entries("t")).containsExactly("insert {'id':1} {}", "update {'id':1} {'v':1}");
    }

    @Test
    void aNewColumnGeneratedFromAnExcludedOneStaysOut() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, secret text, v int); INSERT INTO t VALUES (1, 'hush-1', 1)");
        enable("t", "--exclude", "secret");
        db.run(
                "ALTER TABLE t ADD low text GENERATED ALWAYS AS (lower(secret)) STORED, ADD twice int GENERATED ALWAYS AS (v * 2) STORED");
        String before = now();
        db.run("UPDATE t SET secret = 'hush-2', v = 2");

        assertThat(entries("t")).containsExactly("update {'id':1} {'v':1,'twice':2}");
        history("at", "t", "1", before).succeeded().says("low: (excluded)");
    }

    @Test
    void aRestoredTriggerKeepsARenamedSecretOut() {
        db.run("CREATE TABLE t (pad int, id int PRIMARY KEY, secret text, v int); ALTER TABLE t DROP pad");
        enable("t", "--exclude", "secret");
        List<String> triggers = db.rows("SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = 't'::regclass");
        db.run(
                "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, secret text, v int); INSERT INTO t VALUES (1, 'hush', 1);"
                        + String.join(";", triggers));
        db.run("ALTER TABLE t RENAME secret TO token; UPDATE t SET token = 'hush-2', v = 2");

        command("check").failed(1, "restored from a dump");
        enable("t").says("token is excluded");
        db.run("DELETE FROM t");
        assertThat(entries("t")).containsExactly("update {'id':1} {'v':1}", "delete {'id':1} {'id':1,'v':2}");
    }
}
