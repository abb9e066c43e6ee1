package dev.recordferry.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Sync;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDbHistoryTest extends HistoryContract {
    @Override
    Engine engine() {
        return Engine.MARIADB;
    }

    @Override
    String writer() {
        return "root";
    }

    @Override
    String waiters() {
        return "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'UPDATE item%'";
    }

    @Override
    Sync newSync() {
        Sync sync = LogSync.mariaDb(folder);
        sync.source.run("GRANT ALL ON " + sync.source.value("SELECT DATABASE()") + ".* TO follower");
        return sync;
    }

    @Override
    String oddSession() {
        return "SET time_zone = '-07:30', sql_mode = CONCAT(@@sql_mode, ',PAD_CHAR_TO_FULL_LENGTH')";
    }

    @Override
    List<List<String>> awkwardValues() {
        return List.of(
                List.of("float", "1.2345678", "1.2345679"),
                List.of("double", "0.1e0 + 0.2e0", "1.7976931348623157e308"),
                List.of("bigint unsigned", "18446744073709551615", "18446744073709551614"),
                List.of("decimal(40, 20)", "1.00000000000000000001", "1"),
                List.of("blob", "X'005c22ff'", "''"),
                List.of("timestamp(6) NULL", "'2026-03-04 05:06:07.123456'", "'0000-00-00 00:00:00'"),
                List.of("timestamp NULL ON UPDATE CURRENT_TIMESTAMP", "'2020-01-01 00:00:00'", "NULL"),
                List.of("datetime(3)", "'2026-03-04 05:06:07.120'", "'2019-04-00'"),
                List.of("time", "'-700:15:00'", "'00:00:00'"),
                List.of("year", "0", "2000"),
                List.of("bit(9)", "b'100000001'", "b'0'"),
                List.of("json", "'{\"b\": 1,  \"a\": null}'", "'null'"),
                List.of("point", "POINT(1, 2)", "POINT(1, 3)"),
                List.of("enum('2', '1')", "'1'", "'2'"),
                List.of("set('a', 'b')", "'a,b'", "''"),
                List.of("varchar(9) CHARACTER SET latin1", "'é'", "'e'"),
                List.of("char(4)", "'a'", "'A'"),
                List.of("longtext", "REPEAT('\"\\\\%2C😀\\0\\n''', 30000)", "'NULL'"));
    }

    @Override
    Connection application() throws SQLException {
        db.run(
                "CREATE USER application IDENTIFIED BY 'its-password'; GRANT SELECT, INSERT, UPDATE ON item TO application");
        return DriverManager.getConnection(
                db.url().replace("jdbc:mysql", "jdbc:mariadb"), "application", "its-password");
    }

    @Override
    void runScript(String script) throws Exception {
        Process client = new ProcessBuilder(
                        "mariadb",
                        "--no-defaults",
                        "-h127.0.0.1",
                        "-P" + MariaDbServer.shared().port(),
                        "-uroot",
                        db.value("SELECT DATABASE()"))
                .redirectInput(
                        Files.writeString(folder.resolve("script.sql"), script).toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(client.getInputStream().readAllBytes(), UTF_8);
        assertThat(client.waitFor()).as(said).isZero();
    }

    @Test
    void checkFindsMissedCascadesAndEnablingRepairsThoseThatItCan() {
        db.run("""
                CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, parent int, boss int);
                INSERT INTO parent VALUES (1); INSERT INTO t VALUES (1, 1, NULL)""");
        enable("t");
        db.run("ALTER TABLE t ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE");
        command("check").failed(1, "cascades from parent");
        history("at", "t", "1", "now").succeeded().says("cascades from parent");
        enable("t");
        command("check", "shop").succeeded();
        db.run("DELETE FROM parent");
        assertThat(entries("t")).containsExactly("delete {'id':1} {'id':1,'parent':1,'boss':null}");

        db.run("ALTER TABLE t ADD FOREIGN KEY (boss) REFERENCES t (id) ON DELETE SET NULL");
        enable("t").says("cannot be recorded");
        command("check").failed(1, "t (boss)", "cannot be recorded");
        history("disable", "t").succeeded();
        assertThat(db.rows("SHOW TRIGGERS")).isEmpty();
    }

    @Test
    void aStampIsAChangeOnlyIfItWasStored() {
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY, v int, stamp datetime ON UPDATE CURRENT_TIMESTAMP);
                INSERT INTO t VALUES (1, 1, '2020-01-01')""");
        enable("t");
        db.run("UPDATE t SET v = 1");
        assertThat(entries("t")).isEmpty();

        db.run(
                "UPDATE t SET stamp = NOW(); UPDATE t SET stamp = '2021-01-01'; RENAME TABLE t TO u; UPDATE u SET v = 1; UPDATE u SET v = 2");
        assertThat(entries("u"))
                .hasSize(3)
                .startsWith("update {'id':1} {'stamp':'2020-01-01 00:00:00'}")
                .endsWith("update {'id':1} {'v':1,'stamp':'2021-01-01 00:00:00'}");
    }

    @Test
    void aValueTooLargeToRecordIsMarkedAndNeverTakenForNull() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, b longblob); INSERT INTO t VALUES (1, REPEAT('x', @@max_allowed_packet * 0.6))");
        enable("t");
        String before = now();
        db.run("UPDATE t SET b = 'y'");

        assertThat(json("t").get(0).get("tooLarge")).hasToString("[\"b\"]");
        history("revert", "t", "1", before).failed(1, "too large to record");
    }
}
