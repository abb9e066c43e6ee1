package dev.recordferry.database.h2.connection;

import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.h2.internal.H2Internals;
import dev.recordferry.database.jdbc.DriverDataSource;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.StatementFailure;
import dev.recordferry.database.jdbc.WatchedConnection.Opener;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Report;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import javax.sql.DataSource;
import org.apache.commons.lang3.Strings;
import org.h2.Driver;
import org.h2.api.ErrorCode;

/** Opens connections to one H2 database, and converts their failures. */
public final class Connections {
    /** The engine's id in manifests. */
    public static final String ENGINE = "h2";

    public static final Duration LOCK_WAIT = Duration.ofMinutes(1);

    /** How long to wait for another process to close the file, which H2 opens for one process at a time. */
    private static final Duration FILE_WAIT = Duration.ofSeconds(20);

    private static final Duration RETRY_DELAY = Duration.ofMillis(200);

    /** Only a connection that writes may change the database's settings or repair it after a crash. */
    private enum Access {
        READ,
        WRITE
    }

    private final DatabaseSettings settings;
    private final String targetUrl;

    public Connections(DatabaseSettings settings) {
        this(settings, settings.url().value());
    }

    private Connections(DatabaseSettings settings, String targetUrl) {
        this.settings = settings;
        this.targetUrl = targetUrl;
    }

    /** With the same options and login, for a target in another file. */
    public Connections forFile(Path file) {
        String url = Matcher.quoteReplacement("jdbc:h2:file:" + file.toAbsolutePath());
        return new Connections(settings, targetUrl.replaceFirst("^[^;]*", url));
    }

    /** Whether it is a local file that does not exist yet, and that an import could create. */
    public boolean isCreatableFile() {
        return H2Internals.isCreatableFile(targetUrl);
    }

    public String name() {
        return settings.name();
    }

    /** Connects to a source, which must exist. */
    public Sql openSource(Function<SQLException, FerryException> explain) {
        return open(existingUrl(), Access.READ, FILE_WAIT, explain, line -> {}).orElseThrow(this::notFound);
    }

    /** Connects for row history, to a database that must exist. */
    public Sql openForHistory() {
        return open(existingUrl(), Access.WRITE, FILE_WAIT, this::failed, line -> {})
                .orElseThrow(this::notFound);
    }

    /** Connects in order to read, if the database exists. */
    public Optional<Sql> openIfExists(Report report) {
        return open(existingUrl(), Access.READ, FILE_WAIT, this::failed, report);
    }

    /** Connects to a target, which H2 creates if it is a file. */
    public Sql openTarget() {
        return openTarget(line -> {});
    }

    /** The same, and reports a wait for the file. */
    public Sql openTarget(Report report) {
        return open(targetUrl, Access.WRITE, FILE_WAIT, this::failed, report).orElseThrow(this::notFound);
    }

    /** Connects without waiting, if the database exists. */
    public Optional<Sql> openWithoutWaiting() {
        return open(existingUrl(), Access.READ, Duration.ZERO, this::failed, line -> {});
    }

    public DataSource dataSource() {
        return new DriverDataSource(properties -> connect(existingUrl(), Access.WRITE, properties));
    }

    /** Whether a statement failed because of the data, and not because of its SQL. */
    public static boolean isDataError(SQLException failure) {
        return Strings.CS.startsWithAny(failure.getSQLState(), "22", "23");
    }

    public Sql.Failed failed(SQLException failure) {
        Problem problem = Problem.of("The database " + name() + " refused a statement");
        return new Sql.Failed(
                problem.details(H2Internals.serverMessage(failure))
                        .remedy(StatementFailure.of(failure).advice(failure)),
                failure);
    }

    private FerryException notFound() {
        return new FerryException(
                "The database " + settings.describe() + " does not exist",
                "Check its url, which names a file without the ending .mv.db.");
    }

    private String existingUrl() {
        return settings.url().value().replaceAll("(?i);IFEXISTS=[^;]*|;$", "") + ";IFEXISTS=TRUE";
    }

    private Optional<Sql> open(
            String url, Access access, Duration wait, Function<SQLException, FerryException> explain, Report report) {
        String waiting = "Waiting for another process to close the file of " + name() + ".";
        return retryWhileBusy(() -> tryOpen(url, access, explain), wait, () -> report.line(waiting));
    }

    private Optional<Sql> tryOpen(String url, Access access, Function<SQLException, FerryException> explain) {
        try {
            return Optional.of(configure(new Sql(connect(url, access, Map.of()), explain)));
        } catch (SQLException e) {
            Problem problem = Problem.of("Cannot open the database " + settings.describe());
            String key = "recordferry.databases." + name();
            return switch (e.getErrorCode()) {
                case ErrorCode.DATABASE_NOT_FOUND_WITH_IF_EXISTS_1, ErrorCode.REMOTE_DATABASE_NOT_FOUND_1 ->
                    Optional.empty();
                case ErrorCode.DATABASE_ALREADY_OPEN_1 ->
                    throw new Busy(problem.remedy("Another process has the file open. Stop that process,"
                            + " or add ;AUTO_SERVER=TRUE to the url in both."));
                case ErrorCode.WRONG_USER_OR_PASSWORD ->
                    throw new FerryException(
                            problem.remedy("The user or the password is wrong. Check " + key + ".user and .password."));
                // H2 quotes all of a malformed URL, with any password in it.
                default ->
                    throw new FerryException(NetworkFailure.of(e)
                            .filter(failure -> e.getErrorCode() == ErrorCode.CONNECTION_BROKEN_1)
                            .map(failure -> problem.because(failure.reason()).remedy(failure.remedy(key + ".url")))
                            .orElseGet(() -> problem.remedy("Check " + key + ".url, and the file that it names."))
                            .details(H2Internals.serverMessage(e).replace(url, settings.address())));
            };
        }
    }

    private Connection connect(String url, Access access, Map<String, String> properties) throws SQLException {
        Properties login = DriverDataSource.credentials(settings);
        login.putAll(properties);
        Opener opener = () -> requireNonNull(Driver.load().connect(url, login), "not the URL of an H2 database");
        Connection connection = H2Session.connect(settings.describe(), url, opener);
        if (access == Access.WRITE && H2Internals.recoverAfterCrash(connection)) {
            connection.close();
            return connect(url, access, properties);
        }
        return connection;
    }

    private static Sql configure(Sql sql) {
        return sql.closeOnFailure(() -> {
            sql.run("SET TIME ZONE 'UTC'");
            sql.run("SET LOCK_TIMEOUT " + LOCK_WAIT.toMillis());
            sql.run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED");
            return sql;
        });
    }

    /** Another process holds the file or a lock. */
    public static final class Busy extends FerryException {
        private static final long serialVersionUID = 1L;

        public Busy(Problem problem) {
            super(problem);
        }
    }

    /** Repeats an attempt for as long as it throws {@link Busy}, up to a time limit. */
    public <T> T retryWhileBusy(Supplier<T> attempt, Duration limit, Runnable beforeWaiting) {
        try {
            return attempt.get();
        } catch (Busy busy) {
            if (limit.isZero()) {
                throw busy;
            }
        }
        beforeWaiting.run();
        RetryPolicy<T> policy = RetryPolicy.<T>builder()
                .handle(Busy.class)
                .withDelay(RETRY_DELAY)
                .withMaxDuration(limit)
                .withMaxRetries(-1)
                .build();
        try {
            return Failsafe.with(policy).get(attempt::get);
        } catch (FailsafeException interrupted) {
            throw new FerryException("Stopped while waiting for the database " + name(), "", interrupted);
        }
    }
}
