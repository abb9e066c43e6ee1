package dev.recordferry.database.postgres.connection;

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
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Opens connections that all format values alike, whatever the server's and this machine's settings are. */
public final class Connections {
    /** The engine's id in manifests. */
    public static final String ENGINE = "postgresql";

    /** row_security=off turns a policy that would hide rows into an error. */
    private static final String SETTINGS = """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET extra_float_digits = 3;
            SET bytea_output = hex; SET lc_monetary = 'C'; SET xmloption = content; SET array_nulls = on;
            SET standard_conforming_strings = on; SET quote_all_identifiers = off; SET row_security = off; SET jit = off;
            SET statement_timeout = 0; SET lock_timeout = 0;
            SET client_min_messages = error; SET synchronize_seqscans = off;
            SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout'""";

    /** With these the server frees our snapshot and locks by itself when no connection of ours gets through. */
    private static final String TIMEOUTS = """
            SELECT set_config(name, '%s', false) FROM unnest(ARRAY['idle_in_transaction_session_timeout', 'idle_session_timeout', 'tcp_user_timeout']) name
            WHERE current_setting(name, true) IS NOT NULL""";

    /** How long a pooler that was found in session mode is assumed to stay so. */
    private static final Duration POOL_MODE_VALID = Duration.ofSeconds(30);

    /** Lets the server notice within minutes that a client's machine is gone, and free its locks. */
    public static final String TCP_KEEPALIVE =
            "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 15; SET tcp_keepalives_count = 4";

    /** Without this, a key of an extension's type, such as citext, would be compared as text and without its index. */
    public static final String EXTENSIONS_ON_PATH = """
            SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), string_agg(DISTINCT extnamespace::regnamespace::text, ', ')), false)
            FROM pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace""";

    private static final String OUT_OF_LOCKS =
            "The transaction needs a lock for each of its tables, indexes and staging tables. Raise"
                    + " max_locks_per_transaction (1024 is enough for 5,000 tables) and restart the server";

    private final DatabaseSettings settings;
    private final ConnectionErrors errors;
    private final Watchdog watchdog;
    private volatile Instant poolModeChecked = Instant.EPOCH;

    public Connections(DatabaseSettings settings) {
        this.settings = settings;
        this.errors = new ConnectionErrors(settings);
        this.watchdog = new Watchdog(settings.describe());
    }

    public Sql open() {
        return open(this::failed);
    }

    /** In auto-commit mode. */
    public Sql open(Function<SQLException, ? extends FerryException> explain) {
        WatchedConnection watched;
        try {
            watched = watched(Map.of());
        } catch (SQLException e) {
            throw connectFailed(e);
        }
        Sql sql = new Sql(watched, explain, timeouts(Watchdog.slowReaderTimeout()));
        return sql.closeOnFailure(() -> {
            if (PostgresSession.isPooled(sql)) {
                requireSessionMode(sql);
                sql.run("SET application_name = " + Sql.literal(PostgresSession.POOLED_NAME + UUID.randomUUID()));
                watched.watch().session(PostgresSession.of(sql, () -> logIn(Map.of())));
            }
            sql.run(SETTINGS + ";" + timeouts(Watchdog.serverTimeout()));
            watched.watch().heartbeat(() -> ping(watched.connection()));
            return sql;
        });
    }

    /**
     * Has the server abort the session's statement once this process is gone, instead of running it to its end under its
     * locks. PostgreSQL 13 lacks the setting, and a server on Windows refuses it. Call it in auto-commit mode.
     */
    public static void abortOnDisconnect(Sql sql) {
        sql.tryInAutoCommit(
                "SELECT set_config(name, '1s', false) FROM pg_settings WHERE name = 'client_connection_check_interval'");
    }

    private static String timeouts(Duration timeout) {
        return TIMEOUTS.formatted(timeout.toMillis());
    }

    /** An empty statement takes no snapshot and works in a failed transaction. The driver makes it wait for an open COPY. */
    private static void ping(Connection connection) {
        try (Statement statement = connection.createStatement()) {
            statement.execute("");
        } catch (SQLException broken) {
            // The next statement reports it.
        }
    }

    private void requireSessionMode(Sql sql) {
        if (poolModeChecked.plus(POOL_MODE_VALID).isBefore(Instant.now())) {
            try (Sql other = new Sql(logIn(Map.of()), this::failed)) {
                PoolerCheck.requireOwnSession(sql, other, "the database " + describe());
            } catch (SQLException e) {
                throw connectFailed(e);
            }
            poolModeChecked = Instant.now();
        }
    }

    private WatchedConnection watched(Map<String, String> options) throws SQLException {
        return WatchedConnection.open(
                watchdog, () -> logIn(options), PostgresSession::of, WatchedConnection.Abort.STANDARD);
    }

    private Connection logIn(Map<String, String> options) throws SQLException {
        Properties properties = DriverDataSource.credentials(settings);
        properties.setProperty("socketFactory", WatchedConnection.SOCKET_FACTORY);
        // Then the driver sends its settings with the login, and runs no SET.
        properties.setProperty("assumeMinServerVersion", "13");
        properties.setProperty("ApplicationName", "recordferry");
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty(
                "loginTimeout", String.valueOf(Watchdog.loginTimeout().toMillis() / 1000.0));
        properties.setProperty("logServerErrorDetail", "false");

        properties.putAll(options);
        if (Driver.parseURL(settings.url().value(), properties) == null) {
            throw new SettingsException(
                    errors.settingsKey() + ".url is not a URL that PostgreSQL's driver reads",
                    "Write it as jdbc:postgresql://HOST:PORT/DATABASE.");
        }
        return requireNonNull(new Driver().connect(settings.url().value(), properties));
    }

    /** With the server's own session settings. */
    public DataSource dataSource() {
        return new DriverDataSource(options -> {
            Map<String, String> all = new HashMap<>(options);
            all.put("logServerErrorDetail", "true");
            return watched(all).connection();
        });
    }

    public String describe() {
        return settings.describe();
    }

    public Sql.Failed failed(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        if (state.startsWith("08") || state.startsWith("57P")) {
            return errors.connectionLost(serverMessage(e), e);
        }
        String advice =
                isOutOfLocks(e) ? OUT_OF_LOCKS + "." : StatementFailure.of(e).advice(e);
        return errors.statementFailed(primaryMessage(e), advice, e);
    }

    /** The server's primary message, without its DETAIL line. */
    public static String serverMessage(SQLException e) {
        return primaryMessage(e) + (isOutOfLocks(e) ? ". " + OUT_OF_LOCKS : "");
    }

    private static String primaryMessage(SQLException e) {
        return fromServer(e)
                .map(ServerErrorMessage::getMessage)
                .orElse(String.valueOf(e.getMessage()))
                .replaceFirst("\\.$", "");
    }

    private static boolean isOutOfLocks(SQLException e) {
        return fromServer(e)
                .map(ServerErrorMessage::getHint)
                .filter(hint -> hint.contains("max_locks_per_transaction"))
                .isPresent();
    }

    private static Optional<ServerErrorMessage> fromServer(SQLException e) {
        return Optional.ofNullable(e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null);
    }

    private FerryException connectFailed(SQLException e) {
        String message = serverMessage(e).replaceFirst("\\. Check that the hostname.*", "");
        // The driver uses 08004 both when the server has no TLS and when it has no password to give.
        String state = requireNonNullElse(e.getSQLState(), "");
        if (state.equals("08004") && message.contains("SSL")) {
            return errors.unreachable(message, e);
        }
        Refusal refusal = switch (state) {
            case "28P01", "08004" -> Refusal.LOGIN;
            case "28000" -> message.contains("pg_hba.conf") ? Refusal.HOST : Refusal.LOGIN;
            case "3D000" -> Refusal.NO_DATABASE;
            case "42501" -> Refusal.NO_ACCESS;
            case "53300" -> Refusal.TOO_MANY;
            case "57P03" -> Refusal.NOT_READY;
            default -> null;
        };
        return refusal == null ? errors.unreachable(message, e) : errors.refused(refusal, message, e);
    }
}
