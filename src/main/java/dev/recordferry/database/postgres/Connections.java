package dev.recordferry.database.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Sql;
import dev.recordferry.model.FerryException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.Function;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Opens connections that all spell values alike, whatever the server's and this machine's settings are. */
final class Connections {
    /** row_security=off turns a policy that would hide rows into an error. */
    private static final String SETTINGS = """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET extra_float_digits = 3;
            SET bytea_output = hex; SET lc_monetary = 'C'; SET xmloption = content; SET array_nulls = on;
            SET standard_conforming_strings = on; SET quote_all_identifiers = off; SET row_security = off; SET jit = off;
            SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;
            SET client_min_messages = error; SET synchronize_seqscans = off;
            SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout')""";

    /** Lets the server notice within minutes that a client's machine is gone, and free its locks. */
    static final String NOTICE_A_DEAD_CLIENT =
            "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 15; SET tcp_keepalives_count = 4";

    /** Without this, a key of an extension's type, such as citext, would be compared as text and without its index. */
    static final String EXTENSIONS_ON_PATH = """
            SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), string_agg(DISTINCT extnamespace::regnamespace::text, ', ')), false)
            FROM pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace""";

    private final DatabaseSettings settings;

    Connections(DatabaseSettings settings) {
        this.settings = settings;
    }

    /** In auto-commit mode. */
    Sql open(Function<SQLException, ? extends FerryException> explain) {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "recordferry");
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("loginTimeout", "20");
        properties.setProperty("logServerErrorDetail", "false");
        if (settings.user() != null) {
            properties.setProperty("user", settings.user());
        }
        if (settings.password() != null) {
            properties.setProperty("password", settings.password().value());
        }
        if (Driver.parseURL(settings.url().value(), properties) == null) {
            throw new SettingsException(
                    key()
                            + ".url is not a URL that PostgreSQL's driver reads. Write it as jdbc:postgresql://HOST:PORT/DATABASE.");
        }
        Sql sql;
        try {
            sql = new Sql(requireNonNull(new Driver().connect(settings.url().value(), properties)), explain);
        } catch (SQLException e) {
            throw refused(e);
        }
        try {
            sql.run(SETTINGS);
            return sql;
        } catch (FerryException e) {
            sql.close();
            throw e;
        }
    }

    DataSource dataSource() {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(settings.url().value());
        if (settings.user() != null) {
            source.setUser(settings.user());
        }
        if (settings.password() != null) {
            source.setPassword(settings.password().value());
        }
        return source;
    }

    String describe() {
        return settings.describe();
    }

    /** Quotes the server, which may quote a value. */
    Sql.Failed failed(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        if (state.startsWith("08") || state.startsWith("57P")) {
            return new Sql.Failed(
                    "The connection to " + describe() + " was lost: " + said(e) + ". Run the command again.", e);
        }
        String remedy = switch (state) {
            case "42501" -> " `check` prints the SQL for what its user lacks.";
            case "55P03", "40P01" -> " Another session holds what is needed; run the command again once it has ended.";
            case "53100" -> " Free some space on the server.";
            case "53200" -> " If it ran out of shared memory, raise max_locks_per_transaction on the server.";
            case "42601", "42703", "42883" -> " If a where or keep condition is set, check its SQL.";
            default -> "";
        };
        return new Sql.Failed("The database " + describe() + " refused a statement: " + said(e) + "." + remedy, e);
    }

    /** The server's own words, without details. */
    static String said(SQLException e) {
        ServerErrorMessage server = e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        String message =
                server != null && server.getMessage() != null ? server.getMessage() : String.valueOf(e.getMessage());
        return message.replaceFirst("\\.$", "");
    }

    private FerryException refused(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        String remedy = state.startsWith("28") || state.equals("08004")
                ? "Check " + key() + ".user and .password."
                : "Check " + key() + ".url, and that the server is up.";
        String why = e.getCause() instanceof UnknownHostException
                ? "its host is unknown"
                : said(e).replaceFirst("\\. Check that the hostname.*", "");
        return new FerryException("Cannot connect to the database " + describe() + ": " + why + ". " + remedy, e);
    }

    private String key() {
        return "recordferry.databases." + settings.name();
    }
}
