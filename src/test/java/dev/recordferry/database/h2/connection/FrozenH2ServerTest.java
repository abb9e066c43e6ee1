package dev.recordferry.database.h2.connection;

import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.FreezingProxy;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.sql.SQLException;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class FrozenH2ServerTest {
    @Test
    @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aFrozenReadAndAFrozenLoginFail(@TempDir Path folder) throws SQLException {
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        String url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + folder.resolve("source")
                + ";DATABASE_TO_LOWER=TRUE";
        try (Sync sync = new Sync(Engine.H2, folder);
                FreezingProxy proxy = new FreezingProxy(url)) {
            sync.source.run("CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'qzq')");
            sync.set("databases.source.url", proxy.url(url));
            System.setProperty(Watchdog.TICK_MILLIS, "250");

            // H2 sends text as UTF-16.
            proxy.freezeOneAt("\0q\0z\0q");
            sync.command("export").failed(1, "stopped responding");
            sync.ferryAndCompare();

            proxy.freezeAll();
            sync.command("export").failed(1, "did not answer");
        } finally {
            System.clearProperty(Watchdog.TICK_MILLIS);
            server.stop();
        }
    }
}
