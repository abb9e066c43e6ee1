package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** MySQL's types and names on another engine. */
abstract class FromMariaDb extends BetweenEngines {
    @Override
    protected String identity() {
        return "int AUTO_INCREMENT PRIMARY KEY";
    }

    @Override
    protected String dropIndex(String index, String table) {
        return "DROP INDEX " + index + " ON " + table;
    }

    @Test
    void storageOptionsAreNotReportedAsLackingButACommentIs() {
        source.run("CREATE TABLE t (id int PRIMARY KEY) ROW_FORMAT=COMPACT; CREATE TABLE u (id int) ENGINE=MyISAM");
        sync.set("databases.source.allowNonTransactional", true).export();

        assertThat(sync.importRuns().output()).doesNotContain("Not created", "options", "storage engine");

        source.run("ALTER TABLE t COMMENT 'Things'");
        sync.ferry();
        assertThat(sync.command("verify")
                        .says("Not created, since the target is another engine: comment on table t.")
                        .output())
                .doesNotContain("storage engine");
    }

    @Test
    void noGrantIsAdvisedForDefinitionsThatWouldNotBeCreatedAnyway() {
        source.run("CREATE TABLE t (id int PRIMARY KEY); CREATE VIEW v AS SELECT id FROM t");
        sync.export();

        for (String command : List.of("import", "verify")) {
            assertThat(sync.command(command).succeeded().output())
                    .contains(
                            "Not created, since the target is another engine: view v.", "triggers, they are not copied")
                    .doesNotContain("GRANT", "These are not copied");
        }
    }

    @Test
    void everyTypeArrives() {
        source.run("""
                CREATE TABLE t (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, parent bigint unsigned, flag tinyint(1) DEFAULT 1, i int unsigned, big bigint unsigned,
                  n decimal(65,30), y year, one bit(1) DEFAULT b'1', bits bit(10) DEFAULT b'11', c char(2), x text CHARACTER SET latin1 DEFAULT 'a\\\\b',
                  bin binary(3), d date DEFAULT '0000-00-00', tm time(2), dt datetime(6), ts timestamp(3) NULL ON UPDATE CURRENT_TIMESTAMP(3),
                  e enum('a','b''c') DEFAULT 'b''c', s set('x','y'), j json, g point, u uuid, twice int AS (flag * 2),
                  FOREIGN KEY (parent) REFERENCES t (id), FULLTEXT KEY words (x));
                INSERT INTO t VALUES (0, 0, 2, 4294967295, 18446744073709551615, 0.000000000000000000000000000001, 2155, 1, b'101', '😀😀', 'é ',
                  X'00ff', '1000-01-01', '23:59:59.5', '9999-12-31 23:59:59.999999', '2026-03-29 01:30:00.25', 'b''c', 'x,y', '{"b": 1,  "a":2}',
                  POINT(1, 2), 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', DEFAULT);
                INSERT INTO t (id, d) VALUES (1, NULL)""");

        assertThat(sync.ferry()
                        .says("the default of d", "ON UPDATE of ts", "the index words")
                        .output())
                .doesNotContain("Altered", "not create");

        assertRow(
                "t",
                0,
                "flag",
                "2",
                "i",
                "4294967295",
                "big",
                "18446744073709551615",
                "CAST(n * 1e30 AS int)",
                "1",
                "y",
                "2155",
                "CASE WHEN one THEN 'yes' END",
                "yes",
                "bits",
                "0000000101",
                "c",
                "😀😀",
                "x",
                "é ",
                "OCTET_LENGTH(bin)",
                "3",
                "CONCAT(tm, '')",
                "23:59:59.5",
                "CONCAT(dt, '')",
                "9999-12-31 23:59:59.999999",
                "CASE WHEN ts = TIMESTAMP WITH TIME ZONE '2026-03-29 01:30:00.25+00' THEN 'yes' END",
                "yes",
                "e",
                "b'c",
                "s",
                "x,y",
                "j",
                "{\"b\": 1,  \"a\":2}",
                "OCTET_LENGTH(g)",
                "25",
                "twice",
                "4");
        assertRow("t", 1, "bits", "0000000011");
        assertVerifiedByValue();
        target.run("INSERT INTO t (id) VALUES (3)");
        assertRow("t", 3, "x", "a\\b", "e", "b'c", "bits", "0000000011", "flag", "1");
    }

    @Test
    void zeroDatesAndLongTimesAreRefused() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, d date, dt datetime, tm time);
                INSERT INTO t VALUES (1, '0000-00-00', NULL, NULL), (2, NULL, '2019-04-00', NULL), (3, NULL, NULL, '25:00:00'), (4, NULL, NULL, '-01:00:00')""");
        sync.export();

        assertThat(sync.command("import").failed(1).output())
                .containsPattern("t.d: 1 row .*id=1")
                .containsPattern("t.dt: 1 row .*id=2")
                .containsPattern("t.tm: 2 rows .*id=3, id=4");

        source.run("UPDATE t SET d = NULL, dt = NULL, tm = '01:00:00'");
        sync.ferry();
        assertVerifiedByValue();
    }

    @Test
    void keysAreKnownAgainInTheTargetsOwnTypes() {
        source.run("""
                CREATE TABLE Flags (bits bit(8), yes tinyint(1), c char(4), seen timestamp, raw varbinary(9), word varchar(9), PRIMARY KEY (bits, yes, c, seen));
                INSERT INTO Flags VALUES (b'101', 1, 'a', '2020-01-01', 'é', '\\\\x41'), (b'10', 0, 'b', '2020-01-01', '', '')""");
        target.run(
                "CREATE TABLE flags (bits int, yes boolean, c char(4), seen timestamp, raw varchar(9), word bytea, PRIMARY KEY (bits, yes, c, seen))");
        sync.ferry();
        source.run("DELETE FROM Flags WHERE c = 'b'");
        sync.ferry();

        assertThat(target.rows("SELECT bits, raw, OCTET_LENGTH(word) FROM flags WHERE yes OR c = 'b'"))
                .containsExactly("5|é|4");
        assertVerifiedByValue();
    }
}
