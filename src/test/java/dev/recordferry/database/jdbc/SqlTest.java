package dev.recordferry.database.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.model.TableName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SqlTest {
    private static final String FAILING = "SELECT CAST('hunter2' AS INTEGER)";

    private final Sql sql =
            new Connections(new DatabaseSettings("shop", new Secret("jdbc:h2:mem:"), null, null)).openTarget();

    @AfterEach
    void close() {
        sql.close();
    }

    @Test
    void aViewNamesItsTableAndKeepsTheServersMessageOutOfTheSummary() {
        Sql.Failed failed = sql.about("the ledger")
                .about(new TableName("sales", "orders"))
                .tryInAutoCommit(FAILING)
                .orElseThrow();

        assertThat(failed).hasMessageContainingAll("shop", "for the table sales.orders", "hunter2");
        assertThat(failed.problem().summary()).contains("sales.orders").doesNotContain("hunter2", "ledger");
    }

    @Test
    void aViewSharesItsConnectionButNotItsName() {
        sql.about("the variable x").run("SET @x = 7");

        assertThat(sql.number("SELECT @x")).isEqualTo(7);
        assertThatThrownBy(() -> sql.run(FAILING)).hasMessageNotContaining("the variable");
    }
}
