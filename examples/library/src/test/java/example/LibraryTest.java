package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.recordferry.cli.Console;
import dev.recordferry.cli.Main;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.spi.SLF4JServiceProvider;

class LibraryTest {
    @Test
    void webhooksArriveSwitchedOff(@TempDir Path folder) throws Exception {
        String production = "jdbc:h2:" + folder.resolve("production");
        String staging = "jdbc:h2:" + folder.resolve("staging");
        try (Connection source = DriverManager.getConnection(production)) {
            source.createStatement()
                    .execute("CREATE TABLE webhooks (id int PRIMARY KEY, active boolean) AS VALUES (1, true)");
        }
        Path settings = Files.writeString(folder.resolve("application.properties"), """
                recordferry.databases.production.url=%s
                recordferry.databases.staging.url=%s
                recordferry.storages.transfer.url=transfer
                recordferry.exporters.shop.database=production
                recordferry.exporters.shop.storage=transfer
                recordferry.exporters.shop.pathPrefix=shop
                recordferry.importers.shop.database=staging
                recordferry.importers.shop.storage=transfer
                recordferry.importers.shop.pathPrefix=shop
                """.formatted(production, staging));

        Console console = new Console(new PrintWriter(System.out, true), new PrintWriter(System.err, true), false);
        assertEquals(0, Main.run(console, "-c", settings.toString(), "export"));
        assertEquals(0, Main.run(console, "-c", settings.toString(), "import"));

        try (Connection target = DriverManager.getConnection(staging)) {
            ResultSet webhook = target.createStatement().executeQuery("SELECT active FROM webhooks");
            assertTrue(webhook.next());
            assertFalse(webhook.getBoolean("active"));
        }
    }

    @Test
    void theOnlyLoggerIsTheOneThatThisProjectChose() {
        assertEquals(
                List.of("org.slf4j.jul.JULServiceProvider"),
                ServiceLoader.load(SLF4JServiceProvider.class).stream()
                        .map(provider -> provider.type().getName())
                        .toList());
    }
}
