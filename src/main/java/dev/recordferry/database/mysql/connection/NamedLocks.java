package dev.recordferry.database.mysql.connection;

import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Optional;

/** Takes named locks, and finds who holds a lock. Without {@code PROCESS}, a user sees only its own sessions. */
public final class NamedLocks {
    private NamedLocks() {}

    /**
     * Waits without limit for a lock that lasts as long as the session, and reports the contender who holds it. The
     * name must be unique on the whole server, and at most 64 characters long.
     */
    public static void take(Sql sql, String name, String contender, String database, Report report) {
        String taken = sql.text("SELECT GET_LOCK(?, 0)", name);
        if ("0".equals(taken)) {
            report.waiting(
                    LockHolder.waitingFor(contender, database, holders(sql, "SELECT IS_USED_LOCK(?) AS id", name)));
        }
        while ("0".equals(taken)) {
            taken = sql.text("SELECT GET_LOCK(?, 600)", name);
        }
        report.resumed();
        if (!"1".equals(taken)) {
            throw new FerryException(
                    "The wait for " + contender + " in " + database + " was cancelled", "Run the command again.");
        }
    }

    /** For a {@link dev.recordferry.database.write.LockWaitReporter} over a session of the same user. */
    public static Optional<List<LockHolder>> blockers(Connections connections, long session) {
        try (Sql sql = connections.open()) {
            String process = "SELECT 1 FROM information_schema.processlist WHERE id = ? AND ";
            if (sql.exists(process + "state LIKE 'Waiting for%lock'", session)) {
                return Optional.of(List.of());
            }
            if (!sql.exists(process + "command <> 'Sleep' AND time >= 1", session)
                    || sql.list("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'", row -> row.getLong(2))
                            .contains(0L)) {
                return Optional.empty();
            }
            String waits = "SELECT DISTINCT blocking_pid AS id FROM sys.innodb_lock_waits WHERE waiting_pid = ?";
            try {
                return Optional.of(holders(sql, waits, session)).filter(holders -> !holders.isEmpty());
            } catch (Sql.Failed denied) {
                // All that this user can see is that its statement is slow while some statement waits for a row.
                return Optional.of(List.of());
            }
        }
    }

    private static List<LockHolder> holders(Sql sql, String sessions, Object parameter) {
        return sql.list("""
                SELECT held.id, p.user, p.host, NULL
                FROM (%s) held LEFT JOIN information_schema.processlist p ON p.id = held.id
                WHERE held.id IS NOT NULL ORDER BY held.id""".formatted(sessions), LockHolder::read, parameter);
    }
}
