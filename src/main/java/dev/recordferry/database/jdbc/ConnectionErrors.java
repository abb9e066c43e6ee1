package dev.recordferry.database.jdbc;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/** The failures that every database server has. The server's message, which may quote a value, goes in the details only. */
public record ConnectionErrors(DatabaseSettings settings) {
    public static final String MISSING_PRIVILEGE = "`check` prints the SQL that grants the missing privileges.";
    public static final String LOCK_CONFLICT =
            "Another session holds a conflicting lock; run the command again once it has ended.";
    public static final String DISK_FULL = "Free some space on the server.";

    /** The drivers report some TLS failures with no cause and no state of their own. */
    private static final Pattern ABOUT_TLS = Pattern.compile("(?i)\\b(ssl|tls|hostnameverifier|certificates?)\\b");

    /** Why a server that was reached refused the connection. */
    public enum Refusal {
        LOGIN("the server refused the user or the password", "Check %s.user and .password."),
        NO_DATABASE("the server has no database of that name", "Create it, or correct the database in %s.url."),
        NO_ACCESS(
                "the database does not exist, or the user may not connect to it",
                "Check the database in %s.url, and that the user has a grant on it."),
        HOST(
                "the server's access rules refuse this user from this host, or without TLS",
                "Allow it on the server, or check %s.user and the TLS options in .url."),
        NEEDS_TLS("the server needs TLS for this login", "Add sslMode=verify-full, or sslMode=trust, to %s.url."),
        TOO_MANY("the server has too many connections", "Close some, raise its limit, or lower jobs."),
        NOT_READY("the server is starting or shutting down", "Run the command again once it is up.");

        private final String reason;
        private final String remedy;

        Refusal(String reason, String remedy) {
            this.reason = reason;
            this.remedy = remedy;
        }
    }

    /** The prefix of this database's settings. */
    public String settingsKey() {
        return "recordferry.databases." + settings.name();
    }

    public FerryException refused(Refusal refusal, String serverMessage, SQLException cause) {
        Problem problem = cannotConnect().because(refusal.reason).details(serverMessage);
        return new FerryException(problem.remedy(refusal.remedy.replace("%s", settingsKey())), cause);
    }

    /** For a connection that failed for no known {@link Refusal}. */
    public FerryException unreachable(String driverMessage, SQLException cause) {
        String url = settingsKey() + ".url";
        Problem problem = networkFailure(cause)
                .map(failure -> cannotConnect()
                        .because(failure.reason())
                        .details(failure == NetworkFailure.UNKNOWN_HOST ? "" : driverMessage)
                        .remedy(failure.remedy(url)))
                .orElseGet(() ->
                        cannotConnect().details(driverMessage).remedy("Check " + url + ", and that the server is up."));
        return new FerryException(problem, cause);
    }

    /** From the causes, or else from the driver's own words. */
    public static Optional<NetworkFailure> networkFailure(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        return NetworkFailure.of(failure)
                .or(() -> Optional.of(NetworkFailure.TLS)
                        .filter(tls -> ABOUT_TLS.matcher(message).find()))
                .or(() -> Optional.of(NetworkFailure.TIMEOUT).filter(timeout -> message.contains("timed out")));
    }

    private Problem cannotConnect() {
        return Problem.of("Cannot connect").where("to the database " + settings.describe());
    }

    public Sql.Failed connectionLost(String serverMessage, SQLException cause) {
        Problem lost = Problem.of("The connection to " + settings.describe() + " was lost");
        return new Sql.Failed(lost.details(serverMessage).remedy("Run the command again."), cause);
    }

    /** Its {@code where} is left for {@link Sql#about} to fill in. */
    public Sql.Failed statementFailed(String serverMessage, String advice, SQLException cause) {
        Problem refused = Problem.of("The database " + settings.describe() + " refused a statement");
        return new Sql.Failed(refused.details(serverMessage).remedy(advice), cause);
    }
}
