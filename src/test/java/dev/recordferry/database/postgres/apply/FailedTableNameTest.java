package dev.recordferry.database.postgres.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A failure names its table even where the server's message does not. */
class FailedTableNameTest extends SyncTest {
    private static final TableName ORDERS = new TableName("public", "orders");

    @Test
    void disablingAndRestoringTriggers() {
        target.run("""
                CREATE TABLE orders (id int) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF orders DEFAULT;
                CREATE TRIGGER a BEFORE UPDATE ON rest FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()""");
        try (Sql sql = target.open()) {
            TriggerSuspension triggers = new TriggerSuspension(sql);
            sql.run("BEGIN READ ONLY");
            TargetTables tables = TargetTables.read(sql, Map.of());
            failsForOrders(() -> triggers.disable(tables, Set.of(ORDERS), line -> {}));

            sql.run("ROLLBACK; BEGIN");
            triggers.disable(tables, Set.of(ORDERS), line -> {});
            sql.run("SET TRANSACTION READ ONLY");
            failsForOrders(triggers::restore);
        }
    }

    @Test
    void aCopyThatFailsOnlyWhenTheNextTableBegins() {
        target.run("CREATE TABLE orders (id int); CREATE TABLE other (id int)");
        try (Sql sql = target.open()) {
            CopyWriter writer = new CopyWriter(sql, false);
            writer.send(ORDERS, "orders", List.of("no number".getBytes(UTF_8)), null);
            failsForOrders(() -> writer.send(new TableName("public", "other"), "other", List.of(), null));
        }
    }

    private static void failsForOrders(ThrowingCallable work) {
        assertThatExceptionOfType(FerryException.class)
                .isThrownBy(work)
                .satisfies(e -> assertThat(e.problem().where()).isEqualTo("for the table " + ORDERS));
    }
}
