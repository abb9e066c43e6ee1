package dev.recordferry.database.mysql.read;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Wording;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one connection of a snapshot. The server cannot share a snapshot between connections, and a connection streams one
 * result at a time, so readers take turns: each has it from its first row to its last.
 */
final class SharedConnection implements AutoCloseable {
    /** A reader that takes no row for this long has been left behind by its thread. */
    private static final Duration STALLED = Duration.ofMinutes(10);

    private final Sql sql;
    private final Semaphore turn = new Semaphore(1, true);
    private final AtomicLong rows = new AtomicLong();
    private final AtomicReference<@Nullable FerryException> ended = new AtomicReference<>();

    /** Whether the reader whose turn it is has a row to give, as against waiting for the server. */
    private volatile boolean between;

    SharedConnection(Sql sql) {
        this.sql = sql;
    }

    /** The rows of a query. It is sent when the first is asked for. */
    LineReader read(String query, ValueCodec values, Function<SQLException, FerryException> explain) {
        return new Reader(query, values, explain);
    }

    /** A statement that fetches one row at a time, as each driver spells it, since any row may be large. */
    static Statement streaming(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(connection.getMetaData().getDriverName().startsWith("MariaDB") ? 1 : Integer.MIN_VALUE);
        return statement;
    }

    /** Ends the connection, from any thread. Readers fail with the first reason that was given, which is returned. */
    FerryException end(FerryException reason) {
        if (ended.compareAndSet(null, reason)) {
            turn.release();
            // Unlike close(), this does not wait for a statement, nor read the rest of a result.
            try {
                sql.with(open -> {
                    open.abort(Runnable::run);
                    return open;
                });
            } catch (FerryException alreadyBroken) {
                sql.close();
            }
        }
        return requireNonNull(ended.get());
    }

    @Override
    public void close() {
        end(new FerryException("The snapshot was closed before all of it was read."));
    }

    private void awaitTurn() {
        try {
            for (long seen = rows.get(); !turn.tryAcquire(STALLED.toSeconds(), TimeUnit.SECONDS); seen = rows.get()) {
                if (seen == rows.get() && between) {
                    end(new FerryException("No row was taken from the source for " + Wording.duration(STALLED)
                            + ". Check the storage, and any steps that you added to the route."));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw end(new FerryException("The export was interrupted.", e));
        }
        FerryException reason = ended.get();
        if (reason != null) {
            turn.release();
            throw reason;
        }
    }

    private final class Reader implements LineReader {
        private final String query;
        private final ValueCodec values;
        private final Function<SQLException, FerryException> explain;
        private @Nullable ResultSet result;
        private boolean done;

        Reader(String query, ValueCodec values, Function<SQLException, FerryException> explain) {
            this.query = query;
            this.values = values;
            this.explain = explain;
        }

        @Override
        public byte @Nullable [] next() {
            if (done) {
                return null;
            }
            try {
                if (result == null) {
                    awaitTurn();
                    between = false;
                    result = send();
                }
                between = false;
                if (result.next()) {
                    rows.incrementAndGet();
                    between = true;
                    return values.line(result);
                }
                result.getStatement().close();
                sql.endStreaming();
            } catch (SQLException e) {
                throw end(explain.apply(sql.cause(e)));
            } catch (RuntimeException | OutOfMemoryError e) {
                throw end(FerryException.explain(e));
            }
            done = true;
            turn.release();
            return null;
        }

        private ResultSet send() throws SQLException {
            sql.beginStreaming();
            return streaming(sql.with(open -> open)).executeQuery(query);
        }

        /** A result that is left halfway leaves its connection of no use. */
        @Override
        public void close() {
            if (result != null && !done) {
                SharedConnection.this.close();
            }
        }
    }
}
