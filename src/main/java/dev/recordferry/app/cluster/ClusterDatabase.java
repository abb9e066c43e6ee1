package dev.recordferry.app.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mchange.v2.c3p0.DataSources;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.ConnectionErrors;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.postgresql.ds.PGSimpleDataSource;
import org.quartz.utils.ConnectionProvider;

/** The database with the cluster's Quartz tables and follower positions. The constructor opens no connection. */
public final class ClusterDatabase implements ConnectionProvider, SharedPosition.Connections, AutoCloseable {
    /** Exporters exclude tables with this prefix. */
    static final String PREFIX = "recordferry_qrtz_";

    /** The timeout frees the locks of a node whose machine vanished in mid-transaction. */
    private static final String BEGIN =
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'";

    private static final String QUARTZ_TABLES = "/org/quartz/impl/jdbcjobstore/tables_postgres.sql";
    private static final int TIMEOUT_SECONDS = 30;

    private final DatabaseSettings settings;
    private final PGSimpleDataSource direct;
    private final DataSource pool;

    public ClusterDatabase(DatabaseSettings settings) {
        this.settings = settings;
        try {
            direct = new PGSimpleDataSource();
            direct.setUrl(settings.url().value());
            if (settings.user() != null) {
                direct.setUser(settings.user());
            }
            if (settings.password() != null) {
                direct.setPassword(settings.password().value());
            }
            // No state outlives a transaction, not even a prepared statement, so a transaction-mode pooler works.
            direct.setPrepareThreshold(0);
            direct.setApplicationName("recordferry-cluster");
            direct.setSocketTimeout(TIMEOUT_SECONDS);
            pool = DataSources.pooledDataSource(
                    direct,
                    Map.of(
                            "initialPoolSize", "1",
                            "minPoolSize", "1",
                            "maxPoolSize", "4",
                            "acquireIncrement", "1",
                            "acquireRetryAttempts", "1",
                            "checkoutTimeout", "10000",
                            "testConnectionOnCheckout", "true"));
        } catch (SQLException | IllegalArgumentException quotesTheUrl) {
            throw new SettingsException(
                    key() + ".url is not a URL that PostgreSQL's driver reads",
                    "Write it as jdbc:postgresql://HOST:PORT/DATABASE.");
        }
    }

    String describe() {
        return settings.describe();
    }

    /** A pooled connection, in a transaction. */
    @Override
    public Connection getConnection() throws SQLException {
        return transaction(pool);
    }

    @Override
    public Sql begin() {
        try {
            return new Sql(getConnection(), this::failed);
        } catch (SQLException reasonHiddenByThePool) {
            // A direct connection gives the server's own reason.
            return beginWithDdlLock();
        }
    }

    @Override
    public void initialize() {}

    /** One scheduler has ended. The pool stays for the others, until {@link #close}. */
    @Override
    public void shutdown() {}

    private static Connection transaction(DataSource source) throws SQLException {
        Connection connection = source.getConnection();
        try {
            connection.setAutoCommit(false);
            try (var statement = connection.createStatement()) {
                statement.execute(BEGIN);
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** Whether it is reachable, and has the jobs of all these schedulers. */
    boolean hasJobsOf(List<String> schedulers) {
        try (Sql sql = new Sql(getConnection(), this::failed)) {
            return sql.texts("SELECT sched_name FROM " + PREFIX + "job_details").containsAll(schedulers);
        } catch (SQLException | Sql.Failed e) {
            return false;
        }
    }

    /** Creates missing tables and lock rows, commits or rolls back by {@code end}, and returns the clock skew. */
    Duration prepare(List<String> schedulers, Consumer<Sql> end) {
        try (Sql sql = beginWithDdlLock()) {
            if (!sql.exists("SELECT WHERE to_regclass(?) IS NOT NULL", PREFIX + "locks")) {
                definitions().forEach(sql::run);
            }
            // Quartz would insert these when it first needs them, and of two nodes that do so at once, one fails.
            schedulers.forEach(scheduler -> sql.run(
                    "INSERT INTO " + PREFIX
                            + "locks VALUES (?, 'TRIGGER_ACCESS'), (?, 'STATE_ACCESS') ON CONFLICT DO NOTHING",
                    scheduler,
                    scheduler));
            end.accept(sql);
            long serverMillis = sql.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
            return Duration.ofMillis(System.currentTimeMillis() - serverMillis).abs();
        }
    }

    /** The advisory lock blocks other joining nodes. This bypasses the pool, which hides why it cannot connect. */
    @Override
    public Sql beginWithDdlLock() {
        Sql sql;
        try {
            sql = new Sql(transaction(direct), this::failed);
        } catch (SQLException e) {
            throw failed(e);
        }
        return sql.closeOnFailure(() -> {
            sql.run("SELECT pg_advisory_xact_lock(hashtext(?))", PREFIX);
            return sql;
        });
    }

    /** Quartz's script begins by dropping every table, so only its CREATE statements are used. */
    private static Stream<String> definitions() {
        String script = Uncheck.get(() -> IOUtils.resourceToString(QUARTZ_TABLES, UTF_8));
        return Stream.of(script.replace("QRTZ_", PREFIX).split(";"))
                .map(String::strip)
                .filter(statement -> statement.startsWith("CREATE "));
    }

    /** Whether the settings or the grants are at fault, so that waiting would not help. */
    @Override
    public boolean isPermanent(Sql.Failed failure) {
        return failure.state().matches("08004|25006|(28|3D|3F|42).*");
    }

    Sql.Failed failed(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        Optional<NetworkFailure> network = ConnectionErrors.networkFailure(e).filter(kind -> state.startsWith("08"));
        String remedy;
        if (network.isPresent()) {
            remedy = StringUtils.capitalize(network.get().reason()) + ". "
                    + network.get().remedy(key() + ".url");
        } else if (state.matches("08004|28.*")) {
            remedy = "The server refused the user or the password. Check " + key() + ".user and .password.";
        } else if (state.equals("3D000")) {
            remedy = "The server has no database of that name. Create it, or correct " + key() + ".url.";
        } else if (state.matches("25006|(3F|42).*")) {
            remedy = "Its user must be able to create and write the tables " + PREFIX + "*.";
        } else {
            remedy = "Check " + key() + ".url, and that the server is up.";
        }
        String serverMessage = String.valueOf(e.getMessage())
                .replaceFirst("^(ERROR|FATAL): ", "")
                .replaceFirst("(?s)\\.?( Check that the hostname.*|\n.*)?$", "");
        return new Sql.Failed(
                Problem.of("Cannot use the cluster's database " + describe())
                        .details(serverMessage)
                        .remedy(remedy),
                e);
    }

    private String key() {
        return "recordferry.databases." + settings.name();
    }

    @Override
    public void close() {
        try {
            DataSources.destroy(pool);
        } catch (SQLException alreadyBroken) {
            // The server releases a broken connection's locks.
        }
    }
}
