package dev.recordferry.database.mysql;

import dev.recordferry.testing.Plugin;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PluginDriverTest extends MySqlSourceTest {
    @Test
    void aDriverInPluginsTakesTheUrlsThatItAccepts() throws IOException {
        sync.write("driver/META-INF/services/java.sql.Driver", "Picky");
        sync.write("driver/Picky.java", """
                import java.sql.*;
                import java.util.Properties;

                public class Picky implements Driver {
                    public boolean acceptsURL(String url) { return url.startsWith("jdbc:mysql:"); }
                    public Connection connect(String url, Properties given) throws SQLException {
                        throw new SQLException("Picky turns " + given.get("user") + " away");
                    }
                    public DriverPropertyInfo[] getPropertyInfo(String url, Properties given) { return null; }
                    public int getMajorVersion() { return 1; }
                    public int getMinorVersion() { return 0; }
                    public boolean jdbcCompliant() { return false; }
                    public java.util.logging.Logger getParentLogger() { return null; }
                }""");
        Plugin.build(sync.folder.resolve("driver"), sync.folder);
        source.run("CREATE TABLE t (id int PRIMARY KEY)");

        sync.export();

        sync.set("databases.source.url", source.url().replace("mariadb", "mysql"))
                .command("export")
                .failed(1, "Picky turns reader away");
    }
}
