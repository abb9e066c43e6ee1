package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class PostgresToH2Test extends FromPostgres {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.POSTGRES.source(folder), Engine.H2.target(folder), folder);
    }

    @Override
    protected String invoices() {
        return "billing.invoice";
    }

    @Test
    void whatH2CannotHoldIsRefused() {
        assertRefused(
                "date",
                "infinity",
                "timestamptz",
                "-infinity",
                "numeric(5,2)",
                "NaN",
                "time",
                "24:00:00",
                "float8",
                "-0");
    }

    @Test
    void namesNeedNoQuotesWhereH2KeepsThemInCapitals() throws SQLException {
        String url = "jdbc:h2:" + sync.folder.resolve("capitals");
        sync.set("databases.target.url", url);
        source.run("CREATE TABLE orders (id serial PRIMARY KEY, \"Note\" text); INSERT INTO orders VALUES (1, 'a')");
        try (Connection h2 = DriverManager.getConnection(url, target.user(), target.password())) {
            sync.ferry();
            sync.command("verify").succeeded();

            assertThat(Sql.plain(h2).texts("SELECT note FROM orders")).containsExactly("a");

            source.run("CREATE TABLE \"Orders\" (id int PRIMARY KEY)");
            sync.export();
            sync.command("import").failed(1, "would both be ORDERS");
        }
    }
}
