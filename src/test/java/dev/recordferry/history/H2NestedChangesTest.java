package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.lang3.StringUtils;
import org.h2.api.Trigger;
import org.junit.jupiter.api.Test;

class H2NestedChangesTest extends NestedChangesContract {
    /** Runs the SQL that its table's comment holds after an id and a colon. */
    public static final class Meddler implements Trigger {
        private boolean running;

        @Override
        public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
            Sql sql = Sql.plain(connection);
            String comment = sql.texts("SELECT remarks FROM information_schema.tables WHERE table_name = 't'")
                    .get(0);
            if (!running && comment.startsWith((before == null ? after : before)[0] + ":")) {
                running = true;
                sql.run(StringUtils.substringAfter(comment, ":"));
                running = false;
            }
        }
    }

    @Override
    Engine engine() {
        return Engine.H2;
    }

    @Override
    void after(String event, int id, String sql) {
        db.run("COMMENT ON TABLE t IS " + Sql.literal(id + ":" + sql) + "; CREATE TRIGGER nested AFTER " + event
                + " ON t FOR EACH ROW CALL '" + Meddler.class.getName() + "'");
    }

    @Test
    void aTriggerInsertsAKeyThatTheStatementDeleted() {
        given("DELETE", 1, "INSERT INTO t VALUES (2, 0); UPDATE t SET v = 1", "DELETE FROM t");

        assertThat(at("t", "2", before)).isEqualTo("{'id':2,'v':20}");
        assertThat(at("t", "2", now())).isEqualTo("{'id':2,'v':1}");
    }
}
