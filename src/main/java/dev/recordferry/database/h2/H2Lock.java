package dev.recordferry.database.h2;

import dev.recordferry.database.Sql;
import dev.recordferry.model.FerryException;
import java.util.Set;
import org.h2.api.ErrorCode;

/**
 * Keeps rival importers out: an uncommitted row, on a connection of its own. The row's table is temporary, so the lock
 * needs no ledger and leaves nothing in the file.
 */
final class H2Lock implements AutoCloseable {
    private static final String TABLE = "recordferry_lock";

    /** The row is another's, or a rival is just making or dropping the table. */
    private static final Set<Integer> CONTENDED = Set.of(
            ErrorCode.LOCK_TIMEOUT_1,
            ErrorCode.CONCURRENT_UPDATE_1,
            ErrorCode.DUPLICATE_KEY_1,
            ErrorCode.DEADLOCK_1,
            ErrorCode.TABLE_OR_VIEW_ALREADY_EXISTS_1,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
            ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1);

    private final Sql sql;
    private final String database;
    private final String importer;

    private H2Lock(Sql sql, String database, String importer) {
        this.sql = sql;
        this.database = database;
        this.importer = importer;
    }

    static H2Lock take(H2Connections connections, String importer) {
        Sql sql = connections.target();
        try {
            sql.run("SET LOCK_TIMEOUT 50");
            sql.run("SET AUTOCOMMIT FALSE");
            H2Lock lock = new H2Lock(sql, connections.name(), importer);
            while (!lock.tryTake()) {
                sql.rollback();
                connections.pause();
            }
            return lock;
        } catch (RuntimeException e) {
            sql.close();
            throw e;
        }
    }

    private boolean tryTake() {
        try {
            sql.run("CREATE GLOBAL TEMPORARY TABLE IF NOT EXISTS " + TABLE + " (importer VARCHAR PRIMARY KEY)");
            sql.run("INSERT INTO " + TABLE + " VALUES (?)", importer);
            // H2 shows a new table before its key, and without the key a row keeps nobody out.
            return held()
                    && sql.exists(
                            "SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS"
                                    + " WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = ?",
                            TABLE);
        } catch (Sql.Failed e) {
            if (CONTENDED.contains(e.reason().getErrorCode())) {
                return false;
            }
            if (e.reason().getErrorCode() == ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1) {
                throw new FerryException(
                        "The importer's user may not create tables in " + database + ". End the url with ;SCHEMA= and a"
                                + " schema that it owns, or run: GRANT ALTER ANY SCHEMA TO "
                                + Sql.quote(sql.texts("SELECT CURRENT_USER").get(0)) + ";",
                        e);
            }
            throw e;
        }
    }

    /** Fails if the lock's connection broke, since a rival may then have come in. */
    void requireHeld() {
        if (!held()) {
            throw new FerryException("The importer " + importer + " lost its lock in " + database + ". Run it again.");
        }
    }

    private boolean held() {
        return sql.exists("SELECT 1 FROM " + TABLE + " WHERE importer = ?", importer);
    }

    @Override
    public void close() {
        try (sql) {
            sql.rollback();
            sql.run("DROP TABLE " + TABLE);
        } catch (Sql.Failed inUse) {
            // The last importer to leave drops it, or else H2 does when the database closes.
        }
    }
}
