package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import org.junit.jupiter.api.Test;

class H2MigrationsTest extends MigrationsContract {
    @Override
    Engine engine() {
        return Engine.H2;
    }

    @Test
    void writesAreRecordedAfterTheSchemaWasRenamed() {
        db.run("CREATE SCHEMA a; CREATE TABLE a.t (id int PRIMARY KEY)");
        enable("a.t");
        db.run("INSERT INTO a.t VALUES (1); ALTER SCHEMA a RENAME TO b; INSERT INTO b.t VALUES (2)");

        assertThat(entries("b.t")).containsExactly("insert {'id':1} {}", "insert {'id':2} {}");
    }
}
