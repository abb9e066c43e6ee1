package dev.recordferry.backfill.sql;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Digest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a backfill must say differently on each engine. A connection tells which it is, so any data source will do. */
public enum Dialect {
    POSTGRES,
    MYSQL,
    H2;

    /** The first half of the key of each advisory lock on PostgreSQL. */
    private static final int LOCK_CLASS = 0x52466266;

    private static final int H2_LOCK_TIMEOUT = 50200;
    private static final int H2_CONCURRENT_UPDATE = 90131;
    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> POSTGRES;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new SettingsException(
                        "A backfill needs PostgreSQL, MySQL, MariaDB or H2, and this database is " + product + ".");
        };
    }

    public String quote(String name) {
        return this == MYSQL ? '`' + name.replace("`", "``") + '`' : Sql.quote(name);
    }

    public String limit(long rows) {
        return this == MYSQL ? " LIMIT " + rows : " FETCH FIRST " + rows + " ROWS ONLY";
    }

    /**
     * What stands for a value of this type in a statement. PostgreSQL needs the cast for a text or a NULL. H2 would take
     * the type from what is beside the mark, and so round 1.25 to 1 in {@code ? * 100}.
     */
    public String mark(String typeName, int precision, int scale) {
        return switch (this) {
            case POSTGRES -> "(?::" + (typeName.startsWith("\"") ? typeName : Sql.quote(typeName)) + ")";
            case MYSQL -> "?";
            // The name of such a type leaves out the sizes of its parts, or has lost their letter case.
            case H2 ->
                typeName.matches("(?s)(?:enum|row|geometry|null|java_object)\\b.*|.* array")
                        ? "?"
                        : "CAST(? AS " + sizedForH2(typeName, precision, scale) + ")";
        };
    }

    /** Without a size, these types would cut or round a value. */
    private static String sizedForH2(String typeName, int precision, int scale) {
        return switch (typeName) {
            case "numeric", "decimal" -> typeName + "(" + precision + ", " + scale + ")";
            case "character", "binary", "float" -> typeName + "(" + precision + ")";
            case "interval second" -> "interval second(18, 9)";
            default ->
                typeName.replaceFirst("^interval \\w+", "$0(18)").replaceFirst("^time(?:stamp)?|to second$", "$0(9)");
        };
    }

    /** Gives a connection its time-outs, and returns the statement that takes them back, if one is needed. */
    Optional<String> limitWaits(Sql sql) {
        return switch (this) {
            case POSTGRES -> Optional.empty();
            case MYSQL -> {
                // One second is the least that MySQL takes. It drops a cursor that is not read for net_write_timeout.
                String set = "SET innodb_lock_wait_timeout = %d, lock_wait_timeout = %d, net_write_timeout = %d";
                List<String> undo = sql.list(
                        "SELECT @@innodb_lock_wait_timeout, @@lock_wait_timeout, @@net_write_timeout",
                        row -> String.format(Locale.ROOT, set, row.getLong(1), row.getLong(2), row.getLong(3)));
                sql.run(String.format(Locale.ROOT, set, 1, 60, 3600));
                yield Optional.of(undo.get(0));
            }
            case H2 -> {
                long before = sql.number("SELECT LOCK_TIMEOUT()");
                sql.run("SET LOCK_TIMEOUT 500");
                yield Optional.of("SET LOCK_TIMEOUT " + before);
            }
        };
    }

    public void beginBatch(Sql writer) {
        if (this == POSTGRES) {
            writer.run("SET LOCAL lock_timeout = 500");
        }
    }

    /** A new column has no statistics. PostgreSQL then takes few rows to be NULL, and would sort the table for each cursor. */
    public void preferKeyOrder(Sql reader) {
        if (this == POSTGRES) {
            reader.run("SET LOCAL enable_sort = off; SET LOCAL jit = off");
        }
    }

    /** With that estimate, PostgreSQL's parallel hashing can take many minutes over a million distinct keys. */
    public void preferSorting(Sql reader) {
        if (this == POSTGRES) {
            reader.run("SET LOCAL enable_hashagg = off; SET LOCAL jit = off");
        }
    }

    /** Whether the statement met a deadlock or a lock time-out, so that trying again may help. */
    public boolean contended(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        return state.equals("40001")
                || switch (this) {
                    case POSTGRES -> state.equals("40P01") || state.equals("55P03");
                    case MYSQL -> e.getErrorCode() == MYSQL_LOCK_TIMEOUT;
                    case H2 -> e.getErrorCode() == H2_LOCK_TIMEOUT || e.getErrorCode() == H2_CONCURRENT_UPDATE;
                };
    }

    /** Takes a task's lock if it is free. It goes with its connection, so a killed run leaves none behind. */
    boolean tryLock(BackfillConnections session, String task) {
        return switch (this) {
            case POSTGRES ->
                session.writer()
                                .number("SELECT pg_try_advisory_lock(" + LOCK_CLASS + ", " + lockNumber(session, task)
                                        + ")::int")
                        == 1;
            case MYSQL -> session.writer().number("SELECT GET_LOCK(?, 0)", lockName(session, task)) == 1;
            case H2 -> {
                // H2 has no named locks. A row that the reader never commits serves as one.
                try {
                    session.reader()
                            .run("INSERT INTO " + StateTable.NAME + " (task, format) VALUES (?, 0)", "*" + task);
                    yield true;
                } catch (Sql.Failed e) {
                    if (!contended(e.reason())) {
                        throw e;
                    }
                    yield false;
                }
            }
        };
    }

    void unlock(BackfillConnections session, String task) {
        switch (this) {
            case POSTGRES ->
                session.writer()
                        .run("SELECT pg_advisory_unlock(" + LOCK_CLASS + ", " + lockNumber(session, task) + ")");
            case MYSQL -> session.writer().run("SELECT RELEASE_LOCK(?)", lockName(session, task));
            case H2 -> session.reader().rollback();
        }
    }

    public boolean locked(BackfillConnections session, String task) {
        Sql sql = session.reader();
        return switch (this) {
            case POSTGRES -> sql.exists("""
                    SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                    WHERE locktype = 'advisory' AND datname = current_database() AND objsubid = 2
                      AND classid::bigint = ? AND objid::bigint = ?""", LOCK_CLASS, lockNumber(session, task));
            case MYSQL -> sql.number("SELECT IS_USED_LOCK(?) IS NOT NULL", lockName(session, task)) == 1;
            case H2 -> {
                sql.run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
                yield sql.exists("SELECT 1 FROM " + StateTable.NAME + " WHERE task = ?", "*" + task);
            }
        };
    }

    private static int lockNumber(BackfillConnections session, String task) {
        return lockName(session, task).hashCode() & Integer.MAX_VALUE;
    }

    private static String lockName(BackfillConnections session, String task) {
        String home = session.writer().with(open -> open.getCatalog() + "/" + open.getSchema() + "/" + task);
        return "recordferry_backfill_" + Digest.of(home);
    }
}
