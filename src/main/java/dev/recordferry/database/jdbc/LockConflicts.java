package dev.recordferry.database.jdbc;

import dev.recordferry.model.FerryException;
import java.sql.SQLException;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Deadlocks and lock time-outs, which say nothing about the statement that they end or about its rows. */
public final class LockConflicts {
    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;

    private LockConflicts() {}

    /**
     * Explains a connection's failures so that a lock conflict is no {@link Sql.Failed}. Code that tries a statement and
     * catches its failure would otherwise leave out a constraint, or report rows that do not fit.
     */
    public static Function<SQLException, FerryException> alwaysThrown(Function<SQLException, Sql.Failed> explain) {
        return failure -> isDeadlock(failure) || isTimeout(failure)
                ? new FerryException(explain.apply(failure).problem(), failure)
                : explain.apply(failure);
    }

    /** Whether a deadlock is among the causes of a failure. */
    public static boolean causedByDeadlock(Throwable failure) {
        return ExceptionUtils.stream(failure).anyMatch(cause -> cause instanceof SQLException sql && isDeadlock(sql));
    }

    /** The first state is PostgreSQL's, and the second is that of MySQL, MariaDB and H2. */
    private static boolean isDeadlock(SQLException failure) {
        return "40P01".equals(failure.getSQLState()) || "40001".equals(failure.getSQLState());
    }

    private static boolean isTimeout(SQLException failure) {
        return "55P03".equals(failure.getSQLState()) || failure.getErrorCode() == MYSQL_LOCK_WAIT_TIMEOUT;
    }
}
