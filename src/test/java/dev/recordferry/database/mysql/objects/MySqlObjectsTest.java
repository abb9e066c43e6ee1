package dev.recordferry.database.mysql.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Both databases are on one server, and the target's user may write to the source's. */
class MySqlObjectsTest extends SyncTest {
    private static final String ROUTINES = MariaDbServer.isMySql() ? "SHOW_ROUTINE ON *.*" : "SELECT ON mysql.proc";

    private String production;

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @BeforeEach
    void createSource() {
        production = source.value("SELECT DATABASE()");
        onSource("""
                GRANT SHOW VIEW, TRIGGER, EVENT ON $db.* TO reader; GRANT $routines TO reader;
                GRANT ALL ON $db.* TO owner;
                CREATE TABLE sale (id int PRIMARY KEY, note varchar(50)); CREATE TABLE tally (id int PRIMARY KEY, n int);
                CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC RETURN 2 * n;
                CREATE PROCEDURE count_sale() UPDATE $db.tally SET $db.tally.n = n + 1;
                CREATE VIEW doubled AS SELECT $db.twice(n) AS n FROM tally;
                CREATE VIEW above AS SELECT n FROM doubled;
                CREATE TRIGGER bump AFTER INSERT ON $db.sale FOR EACH ROW CALL $db.count_sale();
                INSERT INTO tally VALUES (1, 0); INSERT INTO sale (id) VALUES (1)""");
    }

    @AfterEach
    void revokeTheServerWideGrant() {
        onSource("GRANT $routines TO reader; REVOKE $routines FROM reader");
    }

    private void onSource(String script) {
        source.run(script.replace("$db", production).replace("$routines", ROUTINES));
    }

    private static List<String> names(TestDatabase database) {
        return database.rows("""
                SELECT table_name FROM information_schema.views WHERE table_schema = DATABASE()
                UNION ALL SELECT routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()
                UNION ALL SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()
                ORDER BY 1""");
    }

    private void assertTheApplicationRunsOnTheTargetAlone(int sales) {
        target.run("INSERT INTO sale (id) VALUES (900000)");

        assertThat(target.value("SELECT n FROM above")).isEqualTo(String.valueOf(2 * (sales + 1)));
        assertThat(source.value("SELECT n FROM tally")).isEqualTo(String.valueOf(sales));
    }

    @Test
    void triggersFireForTheApplicationAndNotForImports() {
        sync.export();
        sync.importRuns("--dry-run").says("Would create or replace");
        assertThat(names(target)).isEmpty();
        sync.importRuns();
        sync.command("history", "enable", "target", "sale").succeeded();
        source.run("INSERT INTO sale (id) VALUES (2)");
        assertThat(sync.ferryAndCompare().output()).doesNotContain("replaced");
        source.run("INSERT INTO sale (id) VALUES (3)");
        sync.importer("fireTriggers", true).ferryAndCompare();
        sync.command("verify").succeeded();

        assertTheApplicationRunsOnTheTargetAlone(3);
    }

    @Test
    void objectsFollowTablesThatAreLoadedUnderOtherNames() {
        source.run("""
                DROP TRIGGER bump;
                INSERT INTO sale (id) WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 249)
                SELECT 2 + 250 * a.n + b.n FROM s a, s b WHERE a.n < 200;
                CREATE TRIGGER bump AFTER INSERT ON sale FOR EACH ROW CALL count_sale()""");
        sync.ferry();
        assertTheApplicationRunsOnTheTargetAlone(1);

        source.run("DROP TRIGGER bump; DROP VIEW above");
        sync.ferry();

        assertThat(names(target)).containsExactly("count_sale", "doubled", "twice");
    }

    @Test
    void definitionsKeepTheirModeCollationAndText() {
        MariaDbServer.assumeMariaDb();
        try (Sql session = source.open()) {
            session.run("SET sql_mode = '', collation_connection = utf8mb4_bin");
            session.run("CREATE VIEW smile AS SELECT 'a' = 'A' AS same, 'it''s 😀\\\\' AS text");
            session.run("CREATE SQL SECURITY INVOKER VIEW cheap AS SELECT id FROM sale WHERE id < 5 WITH CHECK OPTION");
            session.run("CREATE FUNCTION `odd ``f`() RETURNS text COMMENT 'é' RETURN CONCAT(\"%s.t \\\"😀\", 1 || 0)"
                    .formatted(production));
            session.run("SET sql_mode = 'NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT'");
            session.run("""
                    create or replace definer = current_user trigger if_first before insert on sale for each row
                    l: BEGIN SET NEW.note = NEW.note || '😀\\'; LEAVE l; END l -- the end""");
            session.run("CREATE TRIGGER z BEFORE INSERT ON sale FOR EACH ROW PRECEDES if_first SET NEW.note = 'z';");
            session.run("SET sql_mode = ORACLE");
            session.run("CREATE PACKAGE pack AS FUNCTION one RETURN int; END");
            session.run("CREATE PACKAGE BODY pack AS FUNCTION one RETURN int AS BEGIN RETURN 1; END; END");
            session.run(
                    "CREATE TRIGGER o BEFORE INSERT ON sale FOR EACH ROW BEGIN :NEW.note := :NEW.note || pack.one(); END");
        }
        assertThat(sync.ferry().output()).doesNotContain("could not");
        sync.command("verify").succeeded();
        target.run("INSERT INTO sale (id) VALUES (900)");

        assertThat(target.value("SELECT note FROM sale WHERE id = 900")).isEqualTo("z😀\\1");
        assertThat(target.rows("SELECT *, `odd ``f`() FROM smile"))
                .containsExactly("0|it's 😀\\|" + production + ".t \"😀1");
        assertThat(target.rows("""
                SELECT check_option, security_type, definer FROM information_schema.views
                WHERE table_schema = DATABASE() AND table_name = 'cheap'""")).containsExactly("CASCADED|INVOKER|owner@%");
    }

    @Test
    void whatCouldReachProductionStaysBehind() {
        onSource("""
                CREATE VIEW accounts AS SELECT host FROM mysql.db;
                CREATE PROCEDURE bill() DELETE FROM billing.invoice;
                CREATE PROCEDURE wipe() BEGIN PREPARE s FROM 'DELETE FROM $db.sale'; EXECUTE s; END;
                CREATE TRIGGER billing AFTER DELETE ON sale FOR EACH ROW CALL bill();
                CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO DELETE FROM sale""");

        sync.ferry().says("procedure bill", "another database, billing", "procedure wipe", "event nightly");

        assertThat(names(target)).containsExactly("above", "bump", "count_sale", "doubled", "twice");
    }

    @Test
    void whatUsesAnExcludedTableIsLeftOut() {
        sync.exporter("excludedTypes", "tally").ferry();

        assertThat(names(target)).containsExactly("twice");
    }

    @Test
    void aTriggerStaysBehindWithAFunctionThatTheReaderCannotSee() {
        onSource("""
                REVOKE $routines FROM reader;
                CREATE TRIGGER doubling BEFORE INSERT ON sale FOR EACH ROW SET NEW.note = TWICE(NEW.id)""");
        source.run("""
                CREATE TRIGGER plain BEFORE INSERT ON sale FOR EACH ROW BEGIN
                  DECLARE at DATETIME(6) DEFAULT NOW(6); DECLARE kind ENUM('a', 'b') DEFAULT 'a'; DECLARE n DECIMAL(4, 1);
                  SET n = (WITH a (x) AS (SELECT 1), b (y) AS (SELECT 2) SELECT SUM(x) OVER () FROM a, b WHERE y > ANY (SELECT 0));
                  IF (NEW.id IN (7) AND NOT EXISTS (SELECT uuid())) OR (ST_X(POINT(1, 2)) = 1) THEN
                    SET NEW.note = CONCAT(LEFT(kind, 1), IFNULL(CAST(n AS CHAR(3)), JSON_VALUE('{}', '$.a')));
                  END IF;
                END""");

        sync.ferry().says("trigger doubling", "needs function twice", "GRANT " + ROUTINES);

        assertThat(names(target)).containsExactly("plain");
        target.run("INSERT INTO sale (id) VALUES (7)");
        assertThat(target.value("SELECT note FROM sale WHERE id = 7")).isEqualTo("a1.0");
    }

    @Test
    void noBuiltInFunctionIsTakenForAHiddenOne() {
        MariaDbServer.assumeMariaDb();
        List<String> builtIn = source.rows("SELECT `function` FROM information_schema.sql_functions");
        try (Sql sql = source.open()) {
            ReadPrivileges privileges = new ReadPrivileges(sql);

            assertThat(builtIn)
                    .isNotEmpty()
                    .flatMap(name -> new References(name + "(1)", "", database -> false, table -> false).functions)
                    .noneMatch(name -> privileges.isStoredFunction((String) name));
        }
    }

    @Test
    void whatAReaderMayBeMissingIsSaidOnceAndThenOnlyByCheck() {
        onSource("""
                DROP VIEW above, doubled; REVOKE $routines FROM reader;
                REVOKE SHOW VIEW, TRIGGER, EVENT ON $db.* FROM reader""");
        sync.ferry().says("GRANT TRIGGER ON");
        source.run("INSERT INTO sale (id) VALUES (2)");

        assertThat(sync.ferry().output()).doesNotContain("Left out", "not copied", "GRANT");
        sync.command("check").says("GRANT TRIGGER ON");
    }

    @Test
    void objectsStayWhenTheReaderCanNoLongerSeeThem() {
        sync.ferry();
        List<String> all = names(target);
        onSource("REVOKE $routines FROM reader");
        sync.ferry().says("GRANT " + ROUTINES + " TO 'reader'@'%'", "procedure count_sale");
        assertThat(names(target)).isEqualTo(all);

        onSource("REVOKE SHOW VIEW, TRIGGER ON $db.* FROM reader; INSERT INTO sale (id) VALUES (2)");
        sync.ferryAndCompare().says("SHOW VIEW ON", "GRANT TRIGGER ON", "view above", "Kept on the target");
        assertThat(names(target)).isEqualTo(all);

        onSource("GRANT TRIGGER ON $db.* TO reader; DROP TRIGGER bump");
        sync.ferry();
        assertThat(names(target)).hasSize(all.size() - 1).doesNotContain("bump");

        sync.exporter("excludedObjects", "*").ferry();
        assertThat(names(target)).isEmpty();
    }

    @Test
    void theTargetsOwnObjectsStayAndAFailedImportKnowsItsOwn() {
        target.run("CREATE VIEW above AS SELECT 'mine' AS n; CREATE PROCEDURE own() SELECT 1");
        sync.ferry().says("its own view above");
        target.run("CREATE TRIGGER stamp BEFORE INSERT ON sale FOR EACH ROW SET NEW.note = 'x'");
        source.run("CREATE VIEW brief AS SELECT 1; INSERT INTO sale (id) VALUES (2)");
        sync.export();
        sync.command("import").failed(1, "would fire triggers", "stamp");
        assertThat(names(target)).contains("brief");

        source.run("DROP VIEW brief, above");
        sync.importer("fireTriggers", true).ferry();

        assertThat(names(target)).containsExactly("above", "bump", "count_sale", "doubled", "own", "stamp", "twice");
    }

    @Test
    void whatTheTargetsUserMayNotCreateIsReportedAndTheRowsArrive() {
        sync.export();
        source.run("SET GLOBAL log_bin_trust_function_creators = 0");
        try {
            sync.command("check").says("function twice", "SET GLOBAL log_bin_trust_function_creators = 1");
            sync.importRuns().says("trigger bump", "CREATE DEFINER = 'owner'@'%' FUNCTION `twice`");
        } finally {
            source.run("SET GLOBAL log_bin_trust_function_creators = 1");
        }
        sync.assertSame();
        assertThat(names(target)).containsExactly("count_sale");

        source.run("INSERT INTO sale (id) VALUES (2)");
        sync.ferry();

        assertTheApplicationRunsOnTheTargetAlone(2);
    }

    @Test
    void sequencesFollowTheirDefinitionsAndKeepTheirPositions() {
        MariaDbServer.assumeMariaDb();
        source.run("""
                CREATE SEQUENCE down INCREMENT BY -2 MAXVALUE 0 START WITH 0 NOCACHE; CREATE SEQUENCE gone;
                CREATE SEQUENCE wheel MAXVALUE 9 CYCLE NOCACHE;
                DO NEXTVAL(down), NEXTVAL(down), NEXTVAL(wheel), NEXTVAL(wheel)""");
        sync.importer("sequenceGap", 0).ferry();
        assertThat(target.rows("SELECT NEXTVAL(down), NEXTVAL(wheel)")).containsExactly("-4|3");

        source.run("ALTER SEQUENCE wheel MAXVALUE 4; DROP SEQUENCE gone");
        sync.ferry();

        assertThat(target.rows("SELECT NEXTVAL(wheel) FROM seq_1_to_2")).containsExactly("4", "1");
        assertThat(target.rows("SHOW TABLES LIKE 'gone'")).isEmpty();
    }

    @Test
    void randomMigrationsLeaveTheSameDefinitions() {
        Random random = new Random(Seed.VALUE);
        for (int round = 0; round < 6; round++) {
            for (int step = 0; step < 5; step++) {
                onSource(migration(random, "c" + round + step));
            }
            source.run("INSERT INTO sale (id, note) VALUES (%s, '')".formatted(10 + round));
            assertThat(sync.ferryAndCompare().output()).doesNotContain("could not");

            assertThat(definitions(target)).isEqualTo(definitions(source));
        }
    }

    private String migration(Random random, String column) {
        int n = random.nextInt(3);
        int value = random.nextInt(100);
        List<String> others = source.rows("""
                SELECT CONCAT('PRECEDES ', trigger_name) FROM information_schema.triggers
                WHERE trigger_schema = DATABASE() AND action_timing = 'BEFORE' AND trigger_name <> 't%s'
                UNION SELECT '' ORDER BY 1""".formatted(n));
        String trigger = "DROP TRIGGER IF EXISTS t%1$s; CREATE TRIGGER t%1$s BEFORE INSERT ON sale FOR EACH ROW "
                + others.get(random.nextInt(others.size())) + " SET NEW.note = CONCAT(NEW.note, %1$s)";
        List<String> migrations = List.of(
                "DROP FUNCTION IF EXISTS f%1$s; CREATE FUNCTION f%1$s() RETURNS int RETURN (SELECT %2$s + MAX(n) FROM above);"
                        + " CREATE OR REPLACE VIEW v%1$s AS SELECT f%1$s() AS n",
                "DROP VIEW IF EXISTS v%1$s; DROP FUNCTION IF EXISTS f%1$s",
                "ALTER TABLE tally ADD %3$s int; CREATE OR REPLACE VIEW doubled AS SELECT * FROM tally",
                "CREATE OR REPLACE VIEW v%1$s AS SELECT n + %2$s AS n FROM above",
                "DROP PROCEDURE count_sale; CREATE PROCEDURE count_sale() UPDATE tally SET n = n + %2$s",
                "DROP TRIGGER IF EXISTS t%1$s",
                trigger,
                trigger,
                trigger);
        return migrations.get(random.nextInt(migrations.size())).formatted(n, value, column);
    }

    /** As the server describes them, without the database's name and the triggers' guard. */
    private static List<String> definitions(TestDatabase database) {
        String name = database.value("SELECT DATABASE()");
        return database.rows("""
                SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = DATABASE()
                UNION ALL SELECT routine_name, CONCAT(sql_mode, routine_definition) FROM information_schema.routines
                WHERE routine_schema = DATABASE()
                UNION ALL SELECT trigger_name, CONCAT(action_order, sql_mode, action_statement)
                FROM information_schema.triggers WHERE trigger_schema = DATABASE() ORDER BY 1""").stream()
                .map(row -> row.replaceAll("[`\"]|IF @recordferry_import IS NULL THEN\n|\n; END IF|;$", "")
                        .replace(name + ".", ""))
                .toList();
    }
}
