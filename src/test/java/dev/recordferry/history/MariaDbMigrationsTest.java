package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import org.junit.jupiter.api.Test;

class MariaDbMigrationsTest extends MigrationsContract {
    @Override
    Engine engine() {
        return Engine.MARIADB;
    }

    @Test
    void cascadesToARenamedChildAreKnownToBeMissing() {
        String before = enableChildren();
        db.run("RENAME TABLE child TO kid; UPDATE parent SET name = 'z'");
        assertThat(entries("kid")).isEmpty();
        db.run("UPDATE parent SET id = 5 WHERE id = 2; DELETE FROM parent WHERE id = 1");

        assertThat(db.rows("SELECT id, parent FROM kid")).containsExactly("3|5");
        command("check").failed(1, "could not identify which rows changed");
        enable("kid");
        history("at", "kid", "1", before).failed(1, "could not identify which rows changed");
    }

    @Test
    void aRetypedColumnFailsNoWriteAndIsNotReadInItsOldSpelling() {
        db.run("CREATE TABLE t (id int PRIMARY KEY, f float, g float, n int); INSERT INTO t VALUES (1, 1.5, NULL, 1)");
        enable("t");
        db.run(
                "ALTER TABLE t MODIFY f varchar(9), DROP g, ADD g point, MODIFY n varchar(9); UPDATE t SET f = 'one', n = 'a'");
        String before = now();
        db.run("UPDATE t SET f = 'two', g = POINT(1, 2), n = 'A'");
        enable("t");

        history("at", "t", "1", before).succeeded().says("f: (recorded as float then)", "n: 'a'");
    }

    @Test
    void aLockTimeoutInATriggerStillFailsTheWrite() {
        enableChildren();
        try (Sql holder = db.open();
                Sql writer = db.open()) {
            holder.run("BEGIN");
            holder.run("SELECT * FROM " + log() + " FOR UPDATE");
            writer.run("SET innodb_lock_wait_timeout = 1");
            assertThatThrownBy(() -> writer.run("UPDATE child SET n = 0")).hasMessageContaining("Lock wait timeout");
        }
        assertThat(db.rows("SELECT id FROM child WHERE n = 0")).isEmpty();
    }
}
