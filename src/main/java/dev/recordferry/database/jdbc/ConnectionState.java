package dev.recordferry.database.jdbc;

import dev.recordferry.model.FerryException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What all {@link Sql} views of one connection share: whether it is in use, so that a heartbeat never runs beside a
 * statement, and how its failures are converted.
 */
final class ConnectionState {
    private final Connection connection;
    private final Function<SQLException, ? extends FerryException> explain;
    private final UnaryOperator<SQLException> cause;
    private @Nullable String beforeStreaming;

    /** Each use takes a permit, and a heartbeat, which must run alone, takes all. */
    private final Semaphore uses = new Semaphore(Integer.MAX_VALUE);

    ConnectionState(
            Connection connection,
            Function<SQLException, ? extends FerryException> explain,
            UnaryOperator<SQLException> cause,
            @Nullable String beforeStreaming) {
        this.connection = connection;
        this.explain = explain;
        this.cause = cause;
        this.beforeStreaming = beforeStreaming;
    }

    /** For clean-up, whose failures are not converted. */
    Connection connection() {
        return connection;
    }

    <T> T use(Sql.Work<T> work) {
        beginUse();
        try {
            return work.on(connection);
        } catch (SQLException e) {
            throw explain.apply(cause(e));
        } finally {
            endUse();
        }
    }

    void beginUse() {
        uses.acquireUninterruptibly();
    }

    void endUse() {
        uses.release();
    }

    SQLException cause(SQLException e) {
        return cause.apply(e);
    }

    /** The statement that must precede the connection's first streamed result. Null after the first call. */
    @Nullable
    String takeBeforeStreaming() {
        String statement = beforeStreaming;
        beforeStreaming = null;
        return statement;
    }

    void pingIfIdle() {
        if (uses.tryAcquire(Integer.MAX_VALUE)) {
            try {
                connection.isValid(0);
            } catch (SQLException broken) {
                // The next statement reports it.
            } finally {
                uses.release(Integer.MAX_VALUE);
            }
        }
    }
}
