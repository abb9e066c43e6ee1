package dev.recordferry.database.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.model.TableName;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlDefinitionsTest extends SyncTest {
    private static final String LARGE = """
            CREATE TABLE kind (id int AUTO_INCREMENT PRIMARY KEY);
            CREATE TABLE large (id int AUTO_INCREMENT PRIMARY KEY, code int UNIQUE, kind int REFERENCES kind (id), up int REFERENCES large (id));
            INSERT INTO kind VALUES (1), (2); INSERT INTO large SELECT seq, seq, 1 + seq % 2, NULL FROM seq_1_to_50000""";

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    private void assertSameDefinitions() {
        for (String table : source.readers().keySet()) {
            try (Sql from = source.open();
                    Sql to = target.open()) {
                TableName name = new TableName("", table);
                assertThat(new TableCatalog(to).read(name).table())
                        .isEqualTo(new TableCatalog(from).read(name).table());
            }
        }
    }

    @Test
    void tablesAreCreatedAsTheSourceHasThem() {
        source.run("""
                CREATE TABLE a (id int unsigned AUTO_INCREMENT PRIMARY KEY, name varchar(30) CHARACTER SET latin1 NOT NULL DEFAULT 'it''s', body text,
                  seen timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, size int AS (LENGTH(name)) STORED,
                  UNIQUE (name(5)), FULLTEXT (body), FULLTEXT (name), CHECK (name <> ''));
                CREATE TABLE b (a int unsigned REFERENCES a (id) ON DELETE SET NULL ON UPDATE CASCADE);
                CREATE TABLE c (n int) PARTITION BY HASH (n) PARTITIONS 2""");
        sync.export();
        sync.importRuns("--dry-run").says("a would be created");
        assertThat(target.rows("SHOW TABLES")).isEmpty();

        sync.importRuns();
        assertSameDefinitions();
    }

    @Test
    void aRenamedColumnKeepsTheValuesOfTheTargetsOwnRows() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, name varchar(9), KEY (name))");
        sync.ferry();
        target.run("INSERT INTO t VALUES (9, 'mine')");
        source.run("ALTER TABLE t RENAME COLUMN name TO title");

        sync.ferry();
        assertThat(target.rows("SELECT title FROM t")).containsExactly("mine");
        assertSameDefinitions();
    }

    @Test
    void whatTheOldRowsDoNotAllowWaitsForTheNewOnesAndRoundsNoneOfTheTargetsOwn() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, price decimal(6,2), code int, n int); INSERT INTO t VALUES (1, 1.25, 1, NULL), (2, 2, 1, -1)");
        sync.ferry();
        target.run("INSERT INTO t VALUES (9, 9.99, 2, NULL)");
        source.run("""
                UPDATE t SET price = 1.5, code = id, n = 1;
                ALTER TABLE t MODIFY price decimal(6,1), MODIFY n int NOT NULL, ADD UNIQUE (code), ADD CONSTRAINT positive CHECK (n > 0)""");
        sync.export();
        sync.refuses("import", "t.price", "t.n: 1 row with no value", "t.code", "id=9");

        target.run("DELETE FROM t WHERE id = 9");
        sync.importRuns();
        sync.assertSame();
        assertSameDefinitions();
    }

    @Test
    void aColumnComesBackWithAnyOtherType() {
        List<List<String>> types = List.of(
                List.of("int", "2147483647", "-100"),
                List.of("decimal(12,4)", "12345678.0001", "-1.5"),
                List.of("float", "1234567.8", "3.4e38"),
                List.of("double", "0.1", "-1e-300"),
                List.of("varchar(3)", "'é'", "''"),
                List.of("varbinary(4)", "X'FF00'", "'1.0'"),
                List.of("date", "'2012-04-00'", "'2024-02-29'"),
                List.of("time(3)", "'-700:15:00.25'", "'00:00:00'"),
                List.of("datetime(6)", "'2024-03-31 02:30:00'", "'2024-03-31 02:30:00.000001'"),
                List.of("enum('1','0')", "'0'", "'1'"),
                List.of("enum('it''s','b')", "'it''s'", "'b'"),
                List.of("json", "'{\"a\": 1}'", "'null'"));
        source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
        // Each column gets one type and then another, and there is a column for each pair of types.
        for (boolean again : List.of(false, true)) {
            StringJoiner drops = new StringJoiner(", ", "ALTER TABLE t ", "");
            StringJoiner adds = new StringJoiner(", ", "ALTER TABLE t ", "");
            StringJoiner values = new StringJoiner(", ", "UPDATE t SET ", "");
            for (int first = 0; first < types.size(); first++) {
                for (int second = 0; second < types.size(); second++) {
                    String name = "c" + first + "_" + second;
                    List<String> type = types.get(again ? second : first);
                    drops.add("DROP IF EXISTS " + name);
                    adds.add("ADD " + name + " " + type.get(0));
                    values.add(
                            "%s = CASE id WHEN 1 THEN %s WHEN 2 THEN %s END".formatted(name, type.get(1), type.get(2)));
                }
            }
            source.run(drops + "; " + adds + "; " + values);

            sync.ferryAndCompare();
            assertSameDefinitions();
        }
    }

    @Test
    void aChangeToAnUnrelatedTypeLosesNoneOfTheTargetsOwnValues() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, a date, b float, c int); INSERT INTO t VALUES (1, '2024-02-29', 0.5, 2147483647)");
        sync.ferry();
        target.run("INSERT INTO t VALUES (9, '2020-01-02', 1234567.75, 123456789)");
        source.run(
                "ALTER TABLE t DROP a, DROP b, DROP c; ALTER TABLE t ADD a time, ADD b int, ADD c float; UPDATE t SET a = '10:00', b = 1, c = 0.1");
        sync.export();

        sync.refuses("import", "t.a: 1 row", "t.b: 1 row", "t.c: 1 row", "id=9");
        assertThat(target.value("SELECT CONCAT_WS(' ', a, b, c) FROM t WHERE id = 9"))
                .isEqualTo("2020-01-02 1234567.75 123456789");

        target.run("DELETE FROM t WHERE id = 9");
        sync.importRuns();
        sync.assertSame();
        assertSameDefinitions();
    }

    @Test
    void keysAreRetypedAndReplacedUnderTheirForeignKeys() {
        source.run("""
                CREATE TABLE p (id int AUTO_INCREMENT PRIMARY KEY); CREATE TABLE c (p int, n int, CONSTRAINT up FOREIGN KEY (p) REFERENCES p (id));
                INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1), (1, 1)""");
        sync.ferry();
        source.run("""
                ALTER TABLE c DROP FOREIGN KEY up; ALTER TABLE p MODIFY id bigint AUTO_INCREMENT;
                ALTER TABLE c MODIFY p bigint, ADD id int AUTO_INCREMENT PRIMARY KEY FIRST; ALTER TABLE c ADD CONSTRAINT up FOREIGN KEY (p) REFERENCES p (id)""");
        sync.ferryAndCompare();
        assertSameDefinitions();

        source.run("UPDATE c SET n = id; ALTER TABLE c DROP id, ADD PRIMARY KEY (n)");
        sync.ferryAndCompare();
        assertSameDefinitions();
    }

    @Test
    void partitionsFollow() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id) (PARTITION one VALUES IN (1), PARTITION two VALUES IN (2));
                INSERT INTO t VALUES (1), (2)""");
        sync.ferry();
        source.run(
                "ALTER TABLE t DROP PARTITION one; ALTER TABLE t ADD PARTITION (PARTITION three VALUES IN (3)); INSERT INTO t VALUES (3)");

        sync.ferryAndCompare();
        assertSameDefinitions();
    }

    @Test
    void largeTablesAppearOnlyWhenAllRowsFit() {
        source.run(LARGE);
        sync.exporter("tables.kind.where", "id = 1").export();
        sync.refuses("import", "large.kind: 25,000 rows whose parent is missing");
        assertThat(target.rows("SHOW TABLES"))
                .containsExactly("recordferry_failure", "recordferry_ledger", "recordferry_runs");

        sync.exporter("tables.kind.where", null)
                .importer("sequenceGap", 100)
                .ferryAndCompare()
                .says("large created, 50,000 inserted");
        assertSameDefinitions();
        assertThat(target.value("INSERT INTO large VALUES () RETURNING id"))
                .isEqualTo(
                        source.value(
                                "SELECT auto_increment + 99 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'large'"));
    }

    @Test
    void aCounterJumpsAlsoWhereNoRowCanBeTried() {
        sync.both("CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int NOT NULL CHECK (n > 0))");
        sync.importer("sequenceGap", 100).ferry();

        assertThat(target.value("INSERT INTO t (n) VALUES (1) RETURNING id")).isEqualTo("100");
    }

    @Test
    void whatACrashLeftUnfinishedIsDoneByTheNextImport() {
        source.run(
                "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (p int, CONSTRAINT up FOREIGN KEY (p) REFERENCES p (id))");
        sync.ferry();
        target.run("""
                INSERT INTO recordferry_unfinished VALUES
                  ('primary', 0, 'ALTER TABLE c ADD CONSTRAINT up FOREIGN KEY (p) REFERENCES p (id)', TRUE), ('primary', 1, 'RENAME TABLE later TO shown', FALSE)""");
        sync.refuses("import", "The rows are committed", "RENAME TABLE later");
        sync.refuses("import", "RENAME TABLE later");
        target.run("CREATE TABLE later (n int)");

        sync.importRuns().says("Up to date");
        assertThat(target.rows("SHOW TABLES")).contains("shown");
        assertThat(target.rows("SELECT * FROM recordferry_unfinished")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "(id int PRIMARY KEY, a int, total int AS (a * 2) VIRTUAL) | (id, a) VALUES (1, 2) | ALTER TABLE t DROP total, ADD total int; UPDATE t SET total = a * 2",
                "(k varchar(9) COLLATE utf8mb4_bin PRIMARY KEY) | VALUES ('a'), ('A') | DELETE FROM t WHERE k = 'A'; ALTER TABLE t MODIFY k varchar(9) COLLATE utf8mb4_general_ci NOT NULL",
                "(n int) | SELECT seq FROM seq_1_to_30000 | ALTER TABLE t ADD uid int NOT NULL; UPDATE t SET uid = n; ALTER TABLE t ADD PRIMARY KEY (uid)",
                "(id int PRIMARY KEY, price float) | VALUES (1, 19.99) | ALTER TABLE t MODIFY price decimal(10, 2)",
                "(id int PRIMARY KEY, prefs text) | VALUES (1, '') | UPDATE t SET prefs = '{}'; ALTER TABLE t MODIFY prefs json",
                "(id int PRIMARY KEY, body varchar(10000)) CHARSET utf8mb3 | VALUES (1, 'a') | ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4"
            })
    void aMigrationThatTheOldRowsDoNotSuitIsFollowed(String definition, String rows, String migration) {
        source.run("CREATE TABLE t " + definition + "; INSERT INTO t " + rows);
        sync.ferry();
        source.run(migration);

        sync.ferryAndCompare();

        assertSameDefinitions();
    }

    @Test
    void aDeleteFromBeforeAKeyIgnoredCaseTakesNoOtherRow() {
        source.run("CREATE TABLE t (k varchar(9) COLLATE utf8mb4_bin PRIMARY KEY); INSERT INTO t VALUES ('a')");
        sync.ferry();
        source.run("INSERT INTO t VALUES ('A')");
        sync.export();
        source.run(
                "DELETE FROM t WHERE k = 'A'; ALTER TABLE t MODIFY k varchar(9) COLLATE utf8mb4_general_ci NOT NULL");

        sync.ferryAndCompare();
    }

    @Test
    void anOrphanIsFoundThoughItBeginsLikeAReferenceThatHolds() {
        source.run("""
                SET foreign_key_checks = 0;
                CREATE TABLE p (name varbinary(2000) PRIMARY KEY);
                CREATE TABLE c (id int PRIMARY KEY, p varbinary(2000), FOREIGN KEY (p) REFERENCES p (name));
                INSERT INTO p VALUES (CONCAT(REPEAT('x', 1500), 'a')), (CONCAT(REPEAT('x', 1500), 'c'));
                INSERT INTO c SELECT seq, CONCAT(REPEAT('x', 1500), CHAR(96 + seq)) FROM seq_1_to_3""");
        sync.exporter("tables.p.where", "name <> ''").export();

        sync.command("import").failed(1, "c.p: 1 row whose parent is missing");
        assertThat(target.rows("SELECT id FROM c")).isEmpty();
    }
}
