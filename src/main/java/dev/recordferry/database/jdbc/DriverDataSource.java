package dev.recordferry.database.jdbc;

import dev.recordferry.config.DatabaseSettings;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A data source over an engine's own connector, for backfills and for the steps that users add to a route. */
public record DriverDataSource(Connector connector) implements DataSource {
    public interface Connector {
        /** These driver properties replace those from the settings. */
        Connection connect(Map<String, String> properties) throws SQLException;
    }

    /** Driver properties with the user and the password, where the settings have them. */
    public static Properties credentials(DatabaseSettings settings) {
        Properties properties = new Properties();
        if (settings.user() != null) {
            properties.setProperty("user", settings.user());
        }
        if (settings.password() != null) {
            properties.setProperty("password", settings.password().value());
        }
        return properties;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return connector.connect(Map.of());
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return connector.connect(Map.of("user", user, "password", password));
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
