package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

/** For engines whose triggers may write to their own table: entries are in the order of the changes all the same. */
abstract class NestedChangesContract extends HistoryFixture {
    /** Has the table t run this SQL after each such event on the row with this id, unless a trigger caused it. */
    abstract void after(String event, int id, String sql);

    String before = "";

    private void given(String nested, String outer) {
        given("UPDATE", 1, nested, outer);
    }

    void given(String event, int id, String nested, String outer) {
        db.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20)");
        after(event, id, nested);
        enable("t");
        before = now();
        db.run(outer);
    }

    @Test
    void aTriggerChangesALaterRowOfTheSameStatement() {
        given("UPDATE t SET v = v * 2 WHERE id = 2", "UPDATE t SET v = v + 1");

        assertThat(entries("t", "2")).containsExactly("update {'id':2} {'v':20}", "update {'id':2} {'v':21}");
        assertThat(at("t", "2", before)).isEqualTo("{'id':2,'v':20}");
        assertThat(at("t", "2", now())).isEqualTo("{'id':2,'v':42}");
    }

    @Test
    void aTriggerChangesItsOwnRow() {
        given("UPDATE t SET v = v * 2 WHERE id = 1", "UPDATE t SET v = v + 1");

        assertThat(entries("t", "1")).containsExactly("update {'id':1} {'v':10}", "update {'id':1} {'v':11}");
    }

    @Test
    void earlierChangesOfTheTransactionKeepTheirPlace() {
        given(
                "UPDATE t SET v = v WHERE id = 2; UPDATE t SET v = v * 2 WHERE id = 2; UPDATE t SET v = v / 2 WHERE id = 2",
                "BEGIN; UPDATE t SET v = 0 WHERE id = 1; UPDATE t SET v = v + 1; UPDATE t SET v = v + 1 WHERE id = 2; COMMIT");

        assertThat(json("t", "2"))
                .extracting(entry -> entry.get("old").get("v").asInt())
                .containsExactly(20, 40, 20, 21, 42, 21);
        assertThat(json("t", "2"))
                .extracting(entry -> Instant.parse(entry.get("at").asText()))
                .isSorted();
    }

    @Test
    void aTriggerDeletesALaterRow() {
        given("DELETE FROM t WHERE id = 2", "UPDATE t SET v = v + 1");

        revert("t", "2", before);
        assertThat(db.rows("SELECT * FROM t WHERE id = 2")).containsExactly("2|20");
    }

    @Test
    void aTriggerFollowsALaterRowThroughNewKeys() {
        given(
                "UPDATE t SET id = 4, v = v * 2 WHERE id = 3; UPDATE t SET v = 0 WHERE id = 4",
                "UPDATE t SET id = 2 * id - 1, v = v + 1");

        assertThat(at("t", "2", before)).isEqualTo("{'id':2,'v':20}");
        assertThat(at("t", "4", now())).isEqualTo("{'id':4,'v':0}");
    }

    @Test
    void aTriggerChangesItsOwnNewRow() {
        given("INSERT", 3, "UPDATE t SET v = v * 2 WHERE id = 3", "INSERT INTO t VALUES (3, 30)");

        assertThat(entries("t", "3")).containsExactly("insert {'id':3} {}", "update {'id':3} {'v':30}");
    }
}
