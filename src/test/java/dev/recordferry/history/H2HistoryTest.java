package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class H2HistoryTest extends HistoryContract {
    @Override
    Engine engine() {
        return Engine.H2;
    }

    @Override
    String writer() {
        return "sa";
    }

    @Override
    String waiters() {
        return "SELECT 1 FROM information_schema.sessions WHERE blocker_id IS NOT NULL";
    }

    @Override
    String oddSession() {
        return "SET TIME ZONE 'Asia/Kathmandu'";
    }

    /** The shared reader casts to text, which bytes do not survive. */
    @Override
    Map<String, List<String>> content() {
        return Map.of(
                "t",
                db.rows("SCRIPT NOSETTINGS BLOCKSIZE 10000000 TABLE t").stream()
                        .filter(line -> line.startsWith("INSERT"))
                        .toList());
    }

    @Override
    List<List<String>> awkwardValues() {
        return List.of(
                List.of("real", "1.2345678", "'NaN'"),
                List.of("double precision", "0.30000000000000004", "0.3"),
                List.of("decfloat", "1e500", "1.000000000000000000001"),
                List.of("varbinary", "X'005c22ff'", "X''"),
                List.of("blob", "X'ff00'", "X'ff01'"),
                List.of("timestamp(9)", "'1500-03-04 05:06:07.123456789'", "'2026-03-29 02:30:00'"),
                List.of("timestamp with time zone", "'2026-03-04 05:00:00+01'", "'2026-03-04 04:00:00+00'"),
                List.of("interval day to second", "INTERVAL '-1 02:00:00' DAY TO SECOND", "NULL"),
                List.of("varchar array", "ARRAY['a''b', NULL]", "ARRAY[]"),
                List.of("row(a int, b date array)", "ROW(1, ARRAY[DATE '2026-01-02'])", "ROW(NULL, NULL)"),
                List.of("json", "JSON '{\"b\": 1, \"a\": null}'", "JSON 'null'"),
                List.of("geometry", "'SRID=4326;POINT (1 2)'", "'POINT (1 3)'"),
                List.of("enum('b', 'a')", "'a'", "'b'"),
                List.of("uuid", "RANDOM_UUID()", "RANDOM_UUID()"),
                List.of("boolean", "TRUE", "FALSE"),
                List.of("char(4)", "'a'", "'A'"),
                List.of("varchar_ignorecase", "'a'", "'A'"),
                List.of("clob", "REPEAT('\"\\%2C😀''', 30000)", "'NULL'"));
    }

    @Override
    Connection application() throws SQLException {
        db.run("CREATE USER application PASSWORD 'its-password'; GRANT ALL ON item TO application");
        return DriverManager.getConnection(db.url().replace(";MAX_COMPACT_TIME=0", ""), "application", "its-password");
    }

    @Test
    void followsARowWhoseCascadeIsRecordedAheadOfItsNewKey() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, boss int REFERENCES t (id) ON UPDATE CASCADE); INSERT INTO t VALUES (1, NULL), (2, 1)");
        enable("t");
        String before = now();
        db.run("UPDATE t SET id = id + 100");

        assertThat(at("t", "2", before)).isEqualTo("{'id':2,'boss':1}");
    }

    @Test
    void checkMissesTheTriggerThatKeepsTheOrder() {
        db.run("CREATE TABLE t (id int PRIMARY KEY)");
        enable("t");
        db.run("DROP TRIGGER " + log() + "_turn");

        command("check").failed(1, "keeps its entries in order");
        enable("t");
        command("check").succeeded();
    }

    @Test
    void theTurnOfAFailedStatementIsNotUsedLater() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, v int UNIQUE, boss int REFERENCES t ON UPDATE CASCADE); INSERT INTO t VALUES (1, 1, NULL), (2, 2, NULL)");
        enable("t");
        try (Sql sql = db.open()) {
            sql.run("BEGIN");
            assertThatThrownBy(() -> sql.run("UPDATE t SET v = 2 WHERE id = 1")).isInstanceOf(Sql.Failed.class);
            sql.run("UPDATE t SET v = 3 WHERE id = 1; DELETE FROM t WHERE id = 1; COMMIT");
        }

        assertThat(entries("t"))
                .containsExactly("update {'id':1} {'v':1}", "delete {'id':1} {'id':1,'v':3,'boss':null}");
    }
}
