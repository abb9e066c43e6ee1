package dev.recordferry.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Seed;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresNestedChangesTest extends NestedChangesContract {
    @Override
    Engine engine() {
        return Engine.POSTGRES;
    }

    @Override
    void after(String event, int id, String sql) {
        trigger(
                "AFTER " + event + " ON t FOR EACH ROW WHEN (" + (event.equals("INSERT") ? "NEW" : "OLD") + ".id = "
                        + id + " AND pg_trigger_depth() = 0)",
                sql);
    }

    private void trigger(String when, String sql) {
        db.run("CREATE FUNCTION nested() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + sql
                + "; RETURN NULL; END $$; CREATE TRIGGER nested " + when + " EXECUTE FUNCTION nested()");
    }

    @Test
    void aParentsTriggerChangesARowThatItsCascadeJustChanged() {
        db.run("""
                CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1), (2), (3);
                CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE SET NULL); INSERT INTO t VALUES (1, 1)""");
        trigger("AFTER DELETE ON parent FOR EACH ROW", "UPDATE t SET parent = 3 WHERE parent IS NULL");
        enable("t");
        String before = now();
        db.run("DELETE FROM parent WHERE id = 1");

        assertThat(at("t", "1", before)).isEqualTo("{'id':1,'parent':1}");
    }

    @Test
    void aTriggerChangesALaterRowOfTheSameInsert() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id); CREATE TABLE t0 PARTITION OF t DEFAULT");
        trigger("AFTER INSERT ON t FOR EACH ROW", "UPDATE t SET v = v + 1 WHERE id = NEW.id + 1");
        enable("t");
        db.run("INSERT INTO t VALUES (1, 10), (2, 20)");

        assertThat(entries("t", "2")).containsExactly("insert {'id':2} {}", "update {'id':2} {'v':20}");
    }

    @Test
    void aRowThatIsOnlyLockedWasNotOvertaken() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20)");
        after("UPDATE", 1, "UPDATE t SET v = v + 1 WHERE id = 2");
        enable("t");
        db.run("""
                DO $$ BEGIN FOR i IN 1..3 LOOP
                  UPDATE t SET v = v + 1 WHERE id = 1;
                  INSERT INTO t VALUES (2, 0) ON CONFLICT (id) DO UPDATE SET v = t.v + 1;
                END LOOP; END $$""");

        assertThat(json("t", "2"))
                .extracting(entry -> entry.get("old").get("v").asInt())
                .containsExactly(20, 21, 22, 23, 24, 25);
    }

    static LongStream seeds() {
        return LongStream.range(Seed.VALUE, Seed.VALUE + 4);
    }

    /** Each change adds one, so a row's old values must count up. */
    @ParameterizedTest
    @MethodSource("seeds")
    void anyNestingKeepsTheOrder(long seed) {
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(1, 6), 0;
                CREATE FUNCTION locks() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
                CREATE TRIGGER locks BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION locks()""");
        trigger("AFTER UPDATE ON t FOR EACH ROW WHEN (pg_trigger_depth() < 3)", """
                IF random() < 0.2 THEN UPDATE t SET v = v WHERE random() < 0.4; END IF;
                IF random() < 0.3 THEN UPDATE t SET v = v + 1 WHERE random() < 0.4; END IF;
                BEGIN
                  UPDATE t SET v = v + (random() < 0.7)::int WHERE random() < 0.1;
                  IF random() < 0.3 THEN RAISE 'taken back'; END IF;
                EXCEPTION WHEN raise_exception THEN NULL;
                END""");
        enable("t");
        if (seed % 2 == 0) {
            // The trigger's general way.
            db.run("ALTER TABLE t ADD more int");
        }
        Random random = new Random(seed);
        List<String> steps = List.of(
                "UPDATE t SET v = v + 1 WHERE random() < 0.6",
                "UPDATE t SET v = v + 1",
                "SAVEPOINT s; UPDATE t SET v = v + 1 WHERE random() < 0.6; RELEASE s",
                "COMMIT; BEGIN");
        db.run(random.ints(60, 0, steps.size())
                .mapToObj(steps::get)
                .collect(joining("; ", "SELECT setseed(0." + seed + "); BEGIN; ", "; COMMIT")));

        for (int id = 1; id <= 6; id++) {
            int changes = Integer.parseInt(db.value("SELECT v FROM t WHERE id = " + id));
            assertThat(json("t", Integer.toString(id)))
                    .extracting(entry -> entry.get("old").get("v").asInt())
                    .containsExactlyElementsOf(
                            IntStream.range(0, changes).boxed().toList());
        }
    }

    @Test
    void refusesWhereATriggerInsertedAKeyThatTheStatementDeleted() {
        given("DELETE", 1, "INSERT INTO t VALUES (2, 0); UPDATE t SET v = 1", "DELETE FROM t");

        history("at", "t", "2", before).failed(1, "do not add up");
        history("at", "t", "2", now()).failed(1, "do not add up");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v = v + 1", "v = v + 1, id = id + 10"})
    void aFunctionChangesWhatItsStatementJustChanged(String change) {
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20);
                CREATE FUNCTION twice(which int) RETURNS void LANGUAGE sql AS 'UPDATE t SET v = v * 2 WHERE id = which'""");
        enable("t");
        String before = now();
        db.run("WITH done AS (UPDATE t SET " + change + " RETURNING id) SELECT twice(id) FROM done");

        assertThat(at("t", "2", before)).isEqualTo("{'id':2,'v':20}");
    }

    @Test
    void theTablesPoliciesAreNotAsked() {
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20); CREATE TABLE member AS SELECT 1 AS one;
                CREATE FUNCTION may() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN EXISTS (SELECT FROM member); END';
                ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY members ON t USING (may())""");
        after("UPDATE", 1, "UPDATE t SET v = v * 2 WHERE id = 2");
        enable("t");
        db.run("UPDATE t SET v = v + 1");

        assertThat(db.rows("SELECT old FROM " + log() + " WHERE row_key = '2' ORDER BY id"))
                .containsExactly("{\"v\" : \"20\"}", "{\"v\" : \"21\"}");
    }

    @Test
    void theHistoryIsNotReadWholeForEachRow() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(1, 5000), 0");
        trigger(
                "AFTER UPDATE ON t FOR EACH ROW WHEN (pg_trigger_depth() = 0)",
                "UPDATE t SET v = v + 1 WHERE id = NEW.id + 1");
        enable("t");
        db.run("ANALYZE " + log());

        try (Sql sql = db.open()) {
            sql.run("BEGIN; UPDATE t SET v = v + 1");
            assertThat(
                            sql.number(
                                    "SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) / 5000 FROM pg_class WHERE relname LIKE 'recordferry_history%'"))
                    .as("pages for each row")
                    .isBetween(1L, 35L);
        }
    }
}
