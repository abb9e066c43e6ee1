package dev.recordferry.database.mysql.connection;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.ConnectionErrors;
import dev.recordferry.database.jdbc.ConnectionErrors.Refusal;
import dev.recordferry.database.jdbc.DriverDataSource;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.StatementFailure;
import dev.recordferry.database.jdbc.WatchedConnection;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.model.FerryException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Function;
import javax.sql.DataSource;
import org.mariadb.jdbc.Configuration;

/**
 * Opens connections that all format values alike, whatever the server's and this machine's settings are.
 *
 * <p>Names go in double quotes, so {@link Sql#quote(String)} works. Backslashes in strings remain escapes, as in the
 * server's own definitions and in the conditions that users write: so use {@code ValueCodec.literal}, never {@link
 * Sql#literal}.
 */
public final class Connections {
    /** The engine's id in manifests. */
    public static final String ENGINE = "mysql";

    static final String SQL_MODE =
            "ANSI_QUOTES,STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION";

    private static final String SETTINGS = """
            SET NAMES utf8mb4, sql_mode = '%s', time_zone = '+00:00', autocommit = 1, sql_quote_show_create = 1,
              sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_safe_updates = 0, sql_auto_is_null = 0,
              lc_messages = 'en_US', \s""".formatted(SQL_MODE);

    private static final String MARIADB_SETTINGS =
            "max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0";
    private static final String MYSQL_SETTINGS = "max_execution_time = 0, information_schema_stats_expiry = 0";

    static {
        // The driver logs each error of the server, and those quote values.
        System.setProperty("mariadb.logging.disable", "true");
    }

    private final DatabaseSettings settings;
    private final ConnectionErrors errors;
    private final Watchdog watchdog;
    private final ClassLoader plugins = Thread.currentThread().getContextClassLoader();

    public Connections(DatabaseSettings settings) {
        this.settings = settings;
        this.errors = new ConnectionErrors(settings);
        this.watchdog = new Watchdog(settings.describe());
    }

    public Sql open() {
        return open(this::failed, Map.of());
    }

    /** In auto-commit mode, in the URL's database. The options are further properties for the driver. */
    public Sql open(Function<SQLException, ? extends FerryException> explain, Map<String, String> options) {
        WatchedConnection watched;
        try {
            watched = watched(options);
        } catch (SQLException e) {
            throw connectFailed(e);
        }
        Sql sql = new Sql(watched, explain, "SET " + timeouts(Watchdog.slowReaderTimeout()));
        watched.watch().heartbeat(sql::pingIfIdle);
        return sql.closeOnFailure(() -> {
            sql.run(SETTINGS + timeouts(Watchdog.serverTimeout()) + ", "
                    + (isMariaDb(sql) ? MARIADB_SETTINGS : MYSQL_SETTINGS));
            if (sql.number("SELECT DATABASE() IS NULL") == 1) {
                throw new SettingsException(
                        settingsKey() + ".url names no database", "Write it as jdbc:mariadb://HOST:PORT/DATABASE.");
            }
            return sql;
        });
    }

    /** With the server's own session settings. */
    public DataSource dataSource() {
        return new DriverDataSource(options -> watched(options).connection());
    }

    /** With these the server frees our snapshot and locks by itself when no connection of ours gets through. */
    private static String timeouts(Duration timeout) {
        return "wait_timeout = %1$s, net_read_timeout = %1$s, net_write_timeout = %1$s".formatted(timeout.toSeconds());
    }

    private WatchedConnection watched(Map<String, String> options) throws SQLException {
        return WatchedConnection.open(watchdog, () -> logIn(options), MySqlSession::of, MySqlSession::abort);
    }

    private Connection logIn(Map<String, String> options) throws SQLException {
        Properties properties = properties();
        properties.putAll(options);
        String url = settings.url().value();
        for (Driver driver : ServiceLoader.load(Driver.class, plugins)) {
            if (driver.getClass().getClassLoader() != Connections.class.getClassLoader() && driver.acceptsURL(url)) {
                return driver.connect(url, properties);
            }
        }
        properties.setProperty("socketFactory", WatchedConnection.SOCKET_FACTORY);
        return org.mariadb.jdbc.Driver.connect(configuration(properties));
    }

    /** The URL as the bundled MariaDB driver parses it. */
    public Configuration configuration() {
        return configuration(properties());
    }

    private Configuration configuration(Properties properties) {
        String url = PreferredTls.apply(settings.url().value().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"));
        try {
            return requireNonNull(Configuration.parse(url, properties));
        } catch (SQLException | IllegalArgumentException quotesTheUrl) {
            throw new SettingsException(
                    settingsKey() + ".url is not a URL that MariaDB's driver reads",
                    "Write it as jdbc:mariadb://HOST:PORT/DATABASE, and check the options after it.");
        }
    }

    private Properties properties() {
        Properties properties = DriverDataSource.credentials(settings);
        properties.setProperty(
                "connectTimeout", String.valueOf(Watchdog.loginTimeout().toMillis()));
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("tinyInt1isBit", "false");
        properties.setProperty("allowLocalInfile", "false");

        return properties;
    }

    public static boolean isMariaDb(Sql sql) {
        return sql.with(open -> open.getMetaData().getDatabaseProductVersion()).contains("MariaDB");
    }

    /** A statement that fetches this many rows at a time. Connector/J streams only with a special fetch size. */
    public static Statement streaming(Connection connection, int rows) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(
                connection.getMetaData().getDriverName().startsWith("MariaDB") ? rows : Integer.MIN_VALUE);
        return statement;
    }

    public String describe() {
        return settings.describe();
    }

    /** Whether the settings accept tables with neither snapshot nor rollback. */
    public boolean allowNonTransactional() {
        return settings.allowNonTransactional();
    }

    public String settingsKey() {
        return errors.settingsKey();
    }

    public Sql.Failed failed(SQLException e) {
        if (isConnectionLost(e)) {
            return errors.connectionLost(serverMessage(e), e);
        }
        String advice = switch (e.getErrorCode()) {
            case 1044, 1142, 1143, 1227 -> StatementFailure.PRIVILEGE.advice(e);
            case 1205, 1213 -> StatementFailure.LOCK.advice(e);
            case 1021, 1114 -> StatementFailure.DISK_FULL.advice(e);
            case 1290, 1836 -> StatementFailure.READ_ONLY.advice(e);
            case 1153, 1301 -> StatementFailure.LIMIT.reason(e) + " Raise max_allowed_packet on the server.";
            case 1054, 1064, 1305 ->
                StatementFailure.of(e).reason(e)
                        + " If a where or keep condition is set, check its SQL: texts go in single quotes.";
            default -> StatementFailure.of(e).advice(e);
        };
        return errors.statementFailed(serverMessage(e), advice, e);
    }

    public static boolean isConnectionLost(SQLException e) {
        return (requireNonNullElse(e.getSQLState(), "").startsWith("08") && e.getErrorCode() != 1153)
                || e.getErrorCode() == 1927;
    }

    /** The server's message, without the driver's prefix. */
    public static String serverMessage(SQLException e) {
        return String.valueOf(e.getMessage())
                .replaceFirst("^\\(conn=\\d+\\) ", "")
                .replaceFirst("\\.$", "");
    }

    private FerryException connectFailed(SQLException e) {
        String message = serverMessage(e);
        Refusal refusal = switch (e.getErrorCode()) {
            case 1049 -> Refusal.NO_DATABASE;
            case 1044 -> Refusal.NO_ACCESS;
            case 1129, 1130 -> Refusal.HOST;
            case 3159 -> Refusal.NEEDS_TLS;
            case 1040, 1203, 1226 -> Refusal.TOO_MANY;
            case 1053 -> Refusal.NOT_READY;
            default -> null;
        };
        if (message.contains("RSA public key")) {
            refusal = Refusal.NEEDS_TLS;
        } else if (refusal == null && requireNonNullElse(e.getSQLState(), "").startsWith("28")) {
            refusal = Refusal.LOGIN;
        }
        return refusal == null ? errors.unreachable(message, e) : errors.refused(refusal, message, e);
    }
}
