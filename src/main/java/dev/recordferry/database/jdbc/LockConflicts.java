package dev.recordferry.database.jdbc;

import dev.recordferry.model.FerryException;
import java.sql.SQLException;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Recognizes deadlocks and lock time-outs, which do not mean that the statement or its rows are wrong. */
public final class LockConflicts {
    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;

    private LockConflicts() {}

    /**
     * Converts a connection's failures so that a lock conflict is not a {@link Sql.Failed}. Code that tries a statement
     * and catches its failure would otherwise skip a constraint, or report a violation.
     */
    public static Function<SQLException, FerryException> alwaysThrown(Function<SQLException, Sql.Failed> explain) {
        return failure -> isDeadlock(failure) || isTimeout(failure)
                ? new FerryException(explain.apply(failure).problem(), failure)
                : explain.apply(failure);
    }

    public static boolean causedByDeadlock(Throwable failure) {
        return ExceptionUtils.stream(failure).anyMatch(cause -> cause instanceof SQLException sql && isDeadlock(sql));
    }

    /** SQLSTATE 40P01 is PostgreSQL's, and 40001 is that of MySQL, MariaDB and H2. */
    private static boolean isDeadlock(SQLException failure) {
        return "40P01".equals(failure.getSQLState()) || "40001".equals(failure.getSQLState());
    }

    private static boolean isTimeout(SQLException failure) {
        return "55P03".equals(failure.getSQLState()) || failure.getErrorCode() == MYSQL_LOCK_WAIT_TIMEOUT;
    }
}
