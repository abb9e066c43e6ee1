package dev.recordferry.database.jdbc;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.net.UnknownHostException;
import java.sql.SQLException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The failures that every database server has. The server's message, which may quote a value, goes in the details only. */
public record ConnectionErrors(DatabaseSettings settings) {
    public static final String MISSING_PRIVILEGE = "`check` prints the SQL that grants the missing privileges.";
    public static final String LOCK_CONFLICT =
            "Another session holds a conflicting lock; run the command again once it has ended.";
    public static final String DISK_FULL = "Free some space on the server.";

    /** The prefix of this database's settings. */
    public String settingsKey() {
        return "recordferry.databases." + settings.name();
    }

    public String checkLogin() {
        return "Check " + settingsKey() + ".user and .password.";
    }

    public String checkUrl() {
        return "Check " + settingsKey() + ".url, and that the server is up.";
    }

    public FerryException cannotConnect(String serverMessage, String remedy, SQLException cause) {
        boolean unknownHost = ExceptionUtils.indexOfType(cause, UnknownHostException.class) >= 0;
        String details = unknownHost ? "its host is unknown" : serverMessage;
        String where = "to the database " + settings.describe();
        return new FerryException(new Problem("Cannot connect", where, details, remedy), cause);
    }

    public Sql.Failed connectionLost(String serverMessage, SQLException cause) {
        Problem lost = Problem.of("The connection to " + settings.describe() + " was lost");
        return new Sql.Failed(lost.details(serverMessage).remedy("Run the command again."), cause);
    }

    /** Its {@code where} is left for {@link Sql#about} to fill in. */
    public Sql.Failed statementFailed(String serverMessage, String remedy, SQLException cause) {
        Problem refused = Problem.of("The database " + settings.describe() + " refused a statement");
        return new Sql.Failed(refused.details(serverMessage).remedy(remedy), cause);
    }
}
