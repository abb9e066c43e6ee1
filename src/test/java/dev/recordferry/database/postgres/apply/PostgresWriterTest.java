package dev.recordferry.database.postgres.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writing as an owner who is no superuser. */
class PostgresWriterTest extends SyncTest {
    private static final String CHILD =
            "; CREATE TABLE child (id int PRIMARY KEY, up int REFERENCES t ON DELETE CASCADE)";
    private static final String SWAP =
            "CREATE TEMP TABLE was AS SELECT * FROM t; ALTER TABLE child DROP CONSTRAINT child_up_fkey; DELETE FROM t; INSERT INTO t SELECT 3 - id, v, flag FROM was";

    /** A reader holds its lock throughout, so an import that needed to block readers would never end. */
    private Result ferryWhileRead() {
        try (Sql reader = target.open()) {
            reader.run("BEGIN; SELECT FROM t; SELECT FROM child");
            return CompletableFuture.supplyAsync(() -> sync.ferryAndCompare())
                    .orTimeout(1, TimeUnit.MINUTES)
                    .join();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "text NOT NULL | (v) | 'a' | 'b'",
                "text | (lower(v)) | 'A' | 'b'",
                "int NOT NULL | (v) | 1 | 2",
                "date NOT NULL | (v, flag) | '2020-01-01' | '2020-01-02'",
                "uuid NOT NULL | (v) | gen_random_uuid() | gen_random_uuid()",
                "int | (v) NULLS NOT DISTINCT | NULL | 2",
                "varchar(40) NOT NULL CHECK (v LIKE '%@%') | (v) WHERE flag | 'a@b' | 'c@d'"
            })
    void uniqueValuesSwapWithoutBlockingReaders(String type, String index, String one, String two) {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, v " + type
                + ", flag boolean DEFAULT true); CREATE UNIQUE INDEX ON t " + index + CHILD);
        source.run("INSERT INTO t VALUES (1, " + one + "), (2, " + two + "); INSERT INTO child VALUES (1, 1), (2, 2)");
        sync.ferry();
        source.run(SWAP);
        ferryWhileRead();
    }

    @Test
    void aFlagThatOnlyOneRowMayHaveMovesWithoutBlockingReaders() {
        sync.both(
                "CREATE TABLE person (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL REFERENCES person, flag boolean NOT NULL); CREATE UNIQUE INDEX ON t (v) WHERE flag"
                        + CHILD);
        source.run(
                "INSERT INTO person VALUES (1), (2); INSERT INTO t VALUES (1, 1, false), (2, 1, true), (3, 2, true), (4, 2, false); INSERT INTO child VALUES (1, 2)");
        sync.ferry();
        source.run(
                "UPDATE t SET flag = false; UPDATE t SET flag = true WHERE id = 1; UPDATE t SET flag = true WHERE id = 4; UPDATE t SET v = v WHERE id IN (2, 3)");
        ferryWhileRead();
    }

    @ParameterizedTest
    @ValueSource(strings = {"int NOT NULL UNIQUE CHECK (v IN (1, 2))", "int, EXCLUDE (v WITH =)"})
    void whereNoValueIsSpareTheLastResortIsNamedAndStillCascades(String column) {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, v " + column.replace("(1, 2)", "(1, 2, 3)") + ", flag boolean)"
                + CHILD);
        source.run("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); INSERT INTO child VALUES (1, 1)");
        sync.ferry();
        target.run(
                "ALTER TABLE t ADD mine text; UPDATE t SET mine = 'kept ' || id; INSERT INTO child VALUES (8, 2), (9, 3)");
        source.run("DELETE FROM t WHERE id = 3; " + SWAP);

        sync.ferry().says("last resort", "child_up_fkey", "child 1 cascaded");

        assertThat(target.rows("SELECT id, v, mine FROM t")).containsExactlyInAnyOrder("1|2|kept 1", "2|1|kept 2");
        assertThat(target.rows("SELECT id FROM child")).containsExactlyInAnyOrder("1", "8");
        assertThat(target.rows("SELECT confdeltype, convalidated FROM pg_constraint WHERE contype = 'f'"))
                .containsExactly("c|t");
    }

    @Test
    void aCycleOfRequiredReferencesAndDeferrableKeysApplies() {
        sync.both("""
                CREATE TABLE t (id int PRIMARY KEY, first int NOT NULL, rank int UNIQUE DEFERRABLE INITIALLY DEFERRED);
                CREATE TABLE child (id int PRIMARY KEY, up int NOT NULL REFERENCES t ON DELETE RESTRICT); ALTER TABLE t ADD FOREIGN KEY (first) REFERENCES child""");
        source.run(
                "WITH made AS (INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)) INSERT INTO child VALUES (1, 1), (2, 2), (3, 3)");
        ferryWhileRead();
        source.run(
                "UPDATE t SET rank = 3 - rank; WITH gone AS (DELETE FROM t WHERE id = 3) DELETE FROM child WHERE id = 3");
        ferryWhileRead();
    }

    @Test
    void newRowsArriveWhetherTheirKeysAreAboveTheHighestOrInAGap() {
        sync.both("CREATE TABLE t (id int, line int, v int, PRIMARY KEY (id, line))");
        source.run("INSERT INTO t VALUES (1, 1, 0), (5, 1, 0), (9, 1, 0)");
        sync.ferryAndCompare().says("3 inserted");

        source.run("UPDATE t SET v = 1; INSERT INTO t VALUES (10, 1, 0)");
        sync.ferryAndCompare().says("1 inserted, 3 updated");

        source.run("UPDATE t SET v = 2 WHERE id = 1; INSERT INTO t VALUES (3, 1, 0), (10, 2, 0), (11, 1, 0)");
        sync.ferryAndCompare().says("3 inserted, 1 updated");

        source.run("DELETE FROM t WHERE id >= 10; INSERT INTO t VALUES (10, 3, 0)");
        sync.ferryAndCompare().says("1 inserted, 3 deleted");
    }

    /** Two updated rows must not pass for two updated keys. */
    @Test
    void aNewRowArrivesBesideAKeyThatTheTargetHasTwice() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (9, 0)");
        target.run("CREATE TABLE t (id int NOT NULL, v int)");
        sync.ferry();
        target.run("INSERT INTO t VALUES (1, 0)");
        source.run("UPDATE t SET v = 1 WHERE id = 1; INSERT INTO t VALUES (5, 1)");

        sync.ferry();

        assertThat(target.rows("SELECT id, v FROM t")).containsExactlyInAnyOrder("1|1", "1|1", "5|1", "9|0");
    }

    /** Imports the source's changes, and returns one of the server's statistics of that transaction for the table t. */
    private long whileImporting(String statistic) {
        target.run("CREATE TABLE measured (n bigint)");
        sync.write("after.sql", "INSERT INTO measured SELECT pg_stat_get_xact_%s('t'::regclass)".formatted(statistic));
        sync.importer("afterImport", "after.sql").ferry();
        assertThat(target.rows("TABLE t")).hasSameElementsAs(source.rows("TABLE t"));
        return Long.parseLong(target.value("TABLE measured"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"(id)", "(id, during WITHOUT OVERLAPS)"})
    void oneNewRowDoesNotReadTheWholeTable(String key) {
        sync.both("CREATE EXTENSION btree_gist; CREATE TABLE t (id int, during int4range, v int, PRIMARY KEY " + key
                + ")");
        source.run("INSERT INTO t SELECT n, '[1,2)' FROM generate_series(1, 3000) n");
        sync.ferry();
        target.run("ANALYZE t");
        source.run("INSERT INTO t VALUES (3001, '[1,2)')");

        assertThat(whileImporting("tuples_returned")).isLessThan(100);
    }

    /** The planner takes such a table to cost nothing, but it grows with each row. */
    @ParameterizedTest
    @ValueSource(strings = {"CREATE TABLE t (id int PRIMARY KEY, v int)", "CREATE TABLE t (id text PRIMARY KEY)", """
        CREATE TABLE whole (id numeric PRIMARY KEY, v int) PARTITION BY RANGE (id);
        CREATE TABLE t PARTITION OF whole DEFAULT; CREATE TABLE old PARTITION OF whole FOR VALUES FROM (MINVALUE) TO (0);
        INSERT INTO whole SELECT generate_series(-20000, -1)"""})
    void aTableThatWasVacuumedWhileEmptyIsNotReadForEachNewRow(String tables) {
        source.run(tables);
        sync.ferry();
        target.run("VACUUM ANALYZE");
        source.run("INSERT INTO t SELECT generate_series(1, 3000)");

        assertThat(whileImporting("blocks_fetched")).isLessThan(2 * 3000);
    }

    @Test
    void aKeyWithEqualityAndNoOrderApplies() {
        sync.both("CREATE TABLE t (id xid NOT NULL, v int)");
        source.run("INSERT INTO t VALUES ('1', 1), ('2', 2)");
        sync.exporter("tables.t.key", "id").ferry();
        source.run("UPDATE t SET v = 3 WHERE v = 1; DELETE FROM t WHERE v = 2; INSERT INTO t VALUES ('4', 4)");

        sync.ferryAndCompare().says("1 inserted, 1 updated, 1 deleted");
    }

    @Test
    void noTriggerFiresAndEachKeepsItsMode() {
        sync.both(
                "CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t DEFAULT");
        target.run("""
                CREATE TABLE child (up int REFERENCES t ON DELETE CASCADE);
                CREATE FUNCTION boom() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
                CREATE TRIGGER a BEFORE INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION boom(); ALTER TABLE t1 ENABLE ALWAYS TRIGGER a;
                CREATE TRIGGER b AFTER INSERT OR UPDATE OR DELETE ON t EXECUTE FUNCTION boom();
                CREATE TRIGGER c AFTER INSERT ON t1 FOR EACH ROW EXECUTE FUNCTION boom(); ALTER TABLE t1 ENABLE REPLICA TRIGGER c;
                CREATE TRIGGER d AFTER INSERT ON t1 FOR EACH ROW EXECUTE FUNCTION boom(); ALTER TABLE t1 DISABLE TRIGGER d;
                CREATE CONSTRAINT TRIGGER e AFTER DELETE ON child DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION boom()""");
        String modes = "SELECT tgrelid, tgname, tgenabled FROM pg_trigger ORDER BY 1, 2";
        List<String> before = target.rows(modes);
        source.run("INSERT INTO t VALUES (1, 1), (2, 2)");
        ferryWhileRead();
        target.run("INSERT INTO child VALUES (1)");
        source.run("DELETE FROM t WHERE id = 1; UPDATE t SET v = 3");

        ferryWhileRead().says("child 1 cascaded");

        assertThat(target.rows(modes)).isEqualTo(before);
    }

    @Test
    void rulesAndForcedRowSecuritySwallowNothing() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE guarded (id int PRIMARY KEY)");
        target.run(
                "CREATE RULE swallow AS ON INSERT TO t DO INSTEAD NOTHING; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
        source.run("INSERT INTO t VALUES (1, 1); INSERT INTO guarded VALUES (1)");

        sync.ferry().says("the rules of t", "the forced row security of guarded");

        TestDatabase all = ((PostgresServer.Database) target).asSuperuser();
        assertThat(all.content()).isEqualTo(source.content());
        assertThat(
                        all.rows(
                                "SELECT ev_enabled, relforcerowsecurity FROM pg_rewrite, pg_class WHERE rulename = 'swallow' AND relname = 'guarded'"))
                .containsExactly("O|t");
    }

    @Test
    void aRowThatNoPartitionTakesIsNamed() {
        source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (77)");
        target.run(
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)");
        sync.export();
        sync.refuses("import", "partitions", "id=77");
    }

    @Test
    void keptRowsOfATableWithNoKeyStayAndDoNotMultiply() {
        sync.both("CREATE TABLE t (note text)");
        target.run("INSERT INTO t VALUES ('mine'), ('stray')");
        source.run("INSERT INTO t VALUES ('mine too'), ('a')");
        sync.importer("tables.t.keep", "t.note LIKE 'mine%'").ferry("--adopt");
        source.run("INSERT INTO t VALUES ('b')");
        sync.ferry();
        assertThat(target.rows("SELECT * FROM t")).containsExactlyInAnyOrder("mine", "a", "b");
    }

    @Test
    void aSequenceThatCountsDownOrHasAMarkerRowJumpsToo() {
        source.run("""
                CREATE TABLE down (id int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1) PRIMARY KEY); INSERT INTO down DEFAULT VALUES;
                CREATE TABLE marked (id serial PRIMARY KEY, n int); INSERT INTO marked VALUES (5), (2147483647)""");
        sync.importer("sequenceGap", 100).ferry();
        source.run("UPDATE marked SET n = 1");
        sync.ferryAndCompare();

        assertThat(target.value("INSERT INTO down DEFAULT VALUES RETURNING id")).isEqualTo("-101");
        assertThat(target.value("INSERT INTO marked DEFAULT VALUES RETURNING id"))
                .isEqualTo("105");
        source.run("SELECT setval('marked_id_seq', 200); UPDATE marked SET n = 2");
        sync.export();
        sync.refuses("import", "marked_id_seq");
    }

    @Test
    void aSequenceThatWasResetJumpsAgainAndACounterFollowsWithoutARow() {
        source.run("CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t DEFAULT VALUES; CREATE SEQUENCE invoice");
        sync.importer("sequenceGap", 0).ferry();
        source.run("SELECT setval('invoice', 40)");
        sync.ferry();
        assertThat(target.value("SELECT nextval('invoice')")).isEqualTo("41");
        sync.importer("sequenceGap", 100).importRuns();
        target.run("TRUNCATE t RESTART IDENTITY");

        sync.importRuns("--resync");

        assertThat(target.value("INSERT INTO t DEFAULT VALUES RETURNING id")).isEqualTo("101");
    }

    @Test
    void aMissingParentIsReplacedWhereTheKeyIsWiderOnTheTarget() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, up int); INSERT INTO t VALUES (1); INSERT INTO child VALUES (1, 1), (2, 1)");
        target.run(
                "CREATE TABLE t (id bigint PRIMARY KEY); CREATE TABLE child (id bigint PRIMARY KEY, up bigint REFERENCES t)");
        sync.importer("tables.child.missingParent.up", "null").ferry();
        source.run("DELETE FROM t; DELETE FROM child WHERE id = 1");
        sync.ferry();
        assertThat(target.rows("SELECT * FROM child")).containsExactly("2|null");
    }

    /** A nested loop over these rows would make five billion comparisons, and so never end. */
    @Test
    void manyRowsAreUpdatedByAKeyThatCannotBeHashed() {
        source.run("""
                CREATE TABLE t (id bit(32) PRIMARY KEY, v int);
                INSERT INTO t SELECT n::bit(32), 0 FROM generate_series(1, 100000) n""");
        sync.ferry();
        source.run("UPDATE t SET v = 1");

        CompletableFuture.supplyAsync(() -> sync.ferry())
                .orTimeout(1, TimeUnit.MINUTES)
                .join()
                .says("100,000 updated");
    }
}
