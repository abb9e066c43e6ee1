package dev.recordferry.database.h2;

import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.WorkTables;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.h2.api.ErrorCode;

/**
 * Excludes other processes of the same importer, with an uncommitted row on a connection of its own. The row's table is
 * temporary, so the lock needs no ledger and leaves nothing in the file. Each importer has its own table, which only
 * the holder drops: when two DROP statements race, H2 lets the second drop a new table of that name, even one in use.
 */
record ImporterLock(Sql sql, String database, String importer, String table, UUID holder) implements AutoCloseable {
    /** Another process holds the row, or is creating or dropping the table. H2 reports a dropped table as closed. */
    private static final Set<Integer> CONTENDED = Set.of(
            ErrorCode.LOCK_TIMEOUT_1,
            ErrorCode.CONCURRENT_UPDATE_1,
            ErrorCode.DUPLICATE_KEY_1,
            ErrorCode.DEADLOCK_1,
            ErrorCode.DATABASE_IS_CLOSED,
            ErrorCode.TABLE_OR_VIEW_ALREADY_EXISTS_1,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1);

    private static final Duration NO_LIMIT = Duration.ofDays(36_500);

    static ImporterLock take(Connections connections, String importer, Report report) {
        Sql sql = connections.openTarget(report);
        String table = WorkTables.prefix(importer) + "lock";
        ImporterLock lock = new ImporterLock(sql, connections.name(), importer, table, UUID.randomUUID());
        return sql.closeOnFailure(() -> {
            sql.run("SET AUTOCOMMIT FALSE");
            return connections.retryWhileBusy(lock::takeOnce, NO_LIMIT, () -> report.waiting(lock.waitMessage()));
        });
    }

    private ImporterLock takeOnce() {
        if (!tryTake()) {
            sql.rollback();
            throw new Connections.Busy(Problem.of("Another process holds the lock of the importer " + importer));
        }
        return this;
    }

    private boolean tryTake() {
        try {
            sql.run("CREATE GLOBAL TEMPORARY TABLE IF NOT EXISTS " + Sql.quote(table)
                    + " (one INTEGER PRIMARY KEY, holder UUID)");
            // A process that waits inside H2 would lock the table, and so delay the holder's DROP.
            sql.run("SET LOCK_TIMEOUT 1");
            try {
                sql.run("INSERT INTO " + Sql.quote(table) + " VALUES (1, ?)", holder);
            } finally {
                sql.run("SET LOCK_TIMEOUT " + Connections.LOCK_WAIT.toMillis());
            }
            // H2 shows a new table before its primary key, and without the key a row excludes nobody.
            String key =
                    "SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_NAME = ?";
            return InformationSchema.exists(sql, key, table) && held();
        } catch (Sql.Failed e) {
            if (CONTENDED.contains(e.reason().getErrorCode()) || InformationSchema.raced(e)) {
                return false;
            }
            if (e.reason().getErrorCode() == ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1) {
                throw new FerryException(
                        "The importer's user may not create tables in " + database,
                        "End the url with ;SCHEMA= and a schema that it owns, or run: GRANT ALTER ANY SCHEMA TO "
                                + Sql.quote(sql.text("SELECT CURRENT_USER")) + ";",
                        e);
            }
            throw e;
        }
    }

    private String waitMessage() {
        String ids =
                "SELECT SESSION_ID FROM INFORMATION_SCHEMA.LOCKS WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_NAME = ?";
        return LockHolder.waitingFor(LockHolder.sameImporter(importer), database, sessions(ids, table));
    }

    /** For a {@link dev.recordferry.database.write.LockWaitReporter}, which can use this connection since it is idle. */
    Optional<List<LockHolder>> blockers(long session) {
        return Optional.of(sessions("SELECT BLOCKER_ID FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = ?", session))
                .filter(holders -> !holders.isEmpty());
    }

    /** H2 shows other sessions only to an admin. */
    private List<LockHolder> sessions(String ids, Object parameter) {
        return InformationSchema.list(sql, """
                SELECT SESSION_ID, NULLIF(USER_NAME, ''), CLIENT_ADDR, CAST(EXTRACT(EPOCH FROM SESSION_START) AS BIGINT)
                FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID IN (%s)""".formatted(ids), LockHolder::read, parameter);
    }

    /** Fails if the lock's connection broke, since another process may then have taken the lock. */
    void requireHeld() {
        if (!held()) {
            throw new FerryException("The importer " + importer + " lost its lock in " + database, "Run it again.");
        }
    }

    private boolean held() {
        return sql.exists("SELECT 1 FROM " + Sql.quote(table) + " WHERE holder = ?", holder);
    }

    /** The DROP first commits the row, which keeps other processes out until the table is gone. */
    @Override
    public void close() {
        try (sql) {
            try {
                if (held()) {
                    sql.run("DROP TABLE " + Sql.quote(table));
                }
            } catch (Sql.Failed inUse) {
                sql.run("DELETE FROM " + Sql.quote(table) + " WHERE holder = ?", holder);
                sql.commit();
            }
        } catch (Sql.Failed broken) {
            // The row goes with the connection, and the table with the next import or when the database closes.
        }
    }
}
