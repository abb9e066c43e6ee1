package dev.recordferry.database.jdbc;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.sql.SQLException;

/** The failures that every database server has. The server's message, which may quote a value, goes in the details only. */
public record ConnectionErrors(DatabaseSettings settings) {
    public static final String MISSING_PRIVILEGE = "`check` prints the SQL for what its user lacks.";
    public static final String LOCK_CONFLICT =
            "Another session holds what is needed; run the command again once it has ended.";
    public static final String DISK_FULL = "Free some space on the server.";

    public FerryException cannotConnect(String serverMessage, String remedy, SQLException cause) {
        return new FerryException(
                Problem.of("Cannot connect")
                        .where("to the database " + settings.describe())
                        .details(serverMessage)
                        .remedy(remedy),
                cause);
    }

    public Sql.Failed connectionLost(String serverMessage, SQLException cause) {
        return new Sql.Failed(
                Problem.of("The connection to " + settings.describe() + " was lost")
                        .details(serverMessage)
                        .remedy("Run the command again."),
                cause);
    }

    /** Its {@code where} is left for {@link Sql#about} to fill in. */
    public Sql.Failed statementFailed(String serverMessage, String remedy, SQLException cause) {
        return new Sql.Failed(
                Problem.of("The database " + settings.describe() + " refused a statement")
                        .details(serverMessage)
                        .remedy(remedy),
                cause);
    }
}
