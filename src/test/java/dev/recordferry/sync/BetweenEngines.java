package dev.recordferry.sync;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What holds for every pair of two engines. Statements are in the SQL that all sources take. */
abstract class BetweenEngines extends SyncTest {
    /** Each column is named by an expression, and holds some value in the row of this key. */
    protected void assertRow(String table, int id, String... expressionsAndValues) {
        for (int i = 0; i < expressionsAndValues.length; i += 2) {
            assertThat(target.value("SELECT " + expressionsAndValues[i] + " FROM " + table + " WHERE id = " + id))
                    .as(expressionsAndValues[i])
                    .isEqualTo(expressionsAndValues[i + 1]);
        }
    }

    /** Every value was compared, and a resync finds nothing to write. */
    protected void assertVerifiedByValue() {
        assertThat(sync.command("verify").succeeded().output()).doesNotContain("by key only", "not compared", "extra");
        assertResyncWritesNothing();
    }

    protected void assertResyncWritesNothing() {
        sync.export("--full");
        assertThat(sync.importRuns("--resync").output()).doesNotContain("inserted", "updated", "deleted");
    }

    /** The source's declaration of an integer primary key that numbers new rows. */
    protected abstract String identity();

    protected String dropIndex(String index, String table) {
        return "DROP INDEX " + index;
    }

    @Test
    void createdTablesHaveKeysAndDefaultsAndFollowTheSource() {
        source.run("""
                CREATE TABLE makers (id %s, name varchar(20) NOT NULL UNIQUE, motto varchar(20) DEFAULT 'it''s é',
                  stock int NOT NULL DEFAULT -3, price decimal(6,2) DEFAULT 4.99, since timestamp NULL DEFAULT CURRENT_TIMESTAMP,
                  CONSTRAINT stocked CHECK (stock > -9));
                CREATE TABLE parts (id int PRIMARY KEY, maker int, name varchar(20) UNIQUE, gone int,
                  CONSTRAINT made_by FOREIGN KEY (maker) REFERENCES makers (id) ON DELETE CASCADE);
                CREATE INDEX by_gone ON parts (gone, name); CREATE INDEX by_maker ON parts (maker, name);
                CREATE TABLE notes (body varchar(9));
                INSERT INTO makers (name) VALUES ('Ada'), ('Bo');
                INSERT INTO parts VALUES (1, 1, 'axle', 0), (2, 2, 'bolt', 0);
                INSERT INTO notes VALUES ('a'), ('a')""".formatted(identity()));

        assertThat(sync.ferry().says("the check stocked").output()).doesNotContain("Altered", "not create", "left out");

        target.run("INSERT INTO makers (name) VALUES ('Own')");
        assertThat(target.rows("SELECT motto, stock, price FROM makers WHERE id > 1000000000 AND since IS NOT NULL"))
                .containsExactly("it's é|-3|4.99");
        for (String refused : List.of(
                "makers (name) VALUES ('Ada')",
                "makers (name) VALUES (NULL)",
                "parts (id, maker) VALUES (9, 9)",
                "parts (id) VALUES (1)")) {
            assertThatThrownBy(() -> target.run("INSERT INTO " + refused)).isInstanceOf(Sql.Failed.class);
        }
        target.run("DELETE FROM makers WHERE name = 'Own'; INSERT INTO parts (id, maker) VALUES (70, 2)");

        source.run("""
                DELETE FROM makers WHERE id = 2; UPDATE parts SET name = 'arm'; INSERT INTO notes VALUES ('b');
                %s; ALTER TABLE parts DROP COLUMN gone; ALTER TABLE parts ADD colour varchar(9) DEFAULT 'red';
                CREATE TABLE bins (id int PRIMARY KEY, part int, FOREIGN KEY (part) REFERENCES parts (id));
                INSERT INTO bins VALUES (1, 1)""".formatted(dropIndex("by_gone", "parts")));

        assertThat(sync.ferry().output()).doesNotContain("stocked", "by_maker", "made_by", "DROP CONSTRAINT");
        assertThat(target.rows("SELECT * FROM parts")).containsExactly("1|1|arm|red");
        assertThat(target.rows("SELECT * FROM notes")).containsExactlyInAnyOrder("a", "a", "b");
        assertThatThrownBy(() -> target.run("DELETE FROM parts")).isInstanceOf(Sql.Failed.class);
        assertThat(sync.command("verify").succeeded().output()).doesNotContain("by key only");

        target.run("UPDATE parts SET colour = 'Red'");
        sync.command("verify").failed(1, "1 different (id=1)");
    }

    @Test
    void theTargetsOwnColumnsRoundAndCutNothing() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, n decimal(6,3), s varchar(9), c varchar(3), seen timestamp(3) NULL);
                INSERT INTO t VALUES (1, 1.005, 'a', 'a', NULL), (2, 1, 'abcd', 'a', NULL), (3, 1, 'a', 'a ', NULL),
                  (4, 1, 'a', 'a', '2020-01-01 00:00:00.5')""");
        target.run(
                "CREATE TABLE t (id int PRIMARY KEY, n decimal(6,2), s varchar(3), c char(3), seen timestamp(0) NULL)");
        sync.export();

        assertThat(sync.refuses("import").output())
                .containsPattern("t.n: 1 row .*id=1")
                .containsPattern("t.s: 1 row .*id=2")
                .containsPattern("t.c: 1 row .*id=3")
                .containsPattern("t.seen: 1 row .*id=4");

        source.run("UPDATE t SET n = 1.5, s = 'a', c = 'a', seen = '2020-01-01 00:00:00'");
        sync.ferry();
        assertVerifiedByValue();
    }

    @Test
    void floatsKeepEveryBit() {
        Random random = new Random(6);
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, f float4, d float8); INSERT INTO t VALUES (-1, 3.355445e7, 1e23),"
                        + " (-2, 1.4e-45, 4.9e-324), (-3, 3.4028234e38, 1.7976931348623157e308), (-4, 0.1, 0.1)"
                        + IntStream.range(0, 2000)
                                .mapToObj(id -> ", (" + id + ", "
                                        + (double) (float) (random.nextGaussian() * Math.pow(10, id % 24 - 8)) + ", "
                                        + random.nextGaussian() * Math.pow(10, id % 40 - 10) + ")")
                                .collect(joining()));

        sync.ferry();

        String doubles = "SELECT d FROM t ORDER BY id";
        assertThat(target.rows(doubles).stream().map(Double::valueOf).toList())
                .isEqualTo(source.rows(doubles).stream().map(Double::valueOf).toList());
        assertVerifiedByValue();
    }
}
