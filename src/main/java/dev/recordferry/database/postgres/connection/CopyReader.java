package dev.recordferry.database.postgres.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads the rows of a query through COPY, whose text format is also the format of rows in memory. */
public final class CopyReader implements LineReader {
    private final Sql sql;
    private final Function<SQLException, FerryException> explain;
    private final Runnable release;
    private final CopyInputBuffer input;
    private final CopyOut copy;
    private boolean ended;

    /** Starts the COPY. {@code release} is called once the connection is free for other use. */
    public CopyReader(Sql sql, String query, Function<SQLException, FerryException> explain, Runnable release) {
        this.sql = sql;
        this.explain = explain;
        this.release = release;
        this.input = sql.with(CopyInputBuffer::new);
        sql.beginStreaming();
        this.copy = sql.with(connection -> {
            try {
                return start(connection, query);
            } catch (SQLException e) {
                throw explain.apply(sql.cause(e));
            }
        });
    }

    /** Reads all rows at once, and leaves a failure to the caller. */
    public static void readAll(Connection connection, String query, Consumer<byte[]> each) throws SQLException {
        CopyOut copy = start(connection, query);
        for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
            each.accept(Arrays.copyOf(row, row.length - 1));
        }
    }

    private static CopyOut start(Connection connection, String query) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT");
    }

    @Override
    public byte @Nullable [] next() {
        if (ended) {
            return null;
        }
        try {
            byte[] buffered = input.takeIfBuffered();
            if (buffered != null) {
                return buffered;
            }
            input.awaitMemory();
            byte[] row = copy.readFromCopy();
            if (row != null) {
                return Arrays.copyOf(row, row.length - 1);
            }
        } catch (SQLException e) {
            throw explain.apply(sql.cause(e));
        }
        ended = true;
        sql.endStreaming();
        release.run();
        return null;
    }

    /** An unfinished COPY leaves its connection unusable. */
    @Override
    public void close() {
        if (!ended) {
            sql.close();
        }
    }
}
