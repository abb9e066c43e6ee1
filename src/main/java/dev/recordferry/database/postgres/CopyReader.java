package dev.recordferry.database.postgres;

import dev.recordferry.database.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** The rows of a query, through COPY, whose text is already the form that rows have in memory. */
final class CopyReader implements LineReader {
    private final Sql sql;
    private final Function<SQLException, FerryException> explain;
    private final Runnable release;
    private final CopyOut copy;
    private boolean ended;

    /** @param release called once the connection is free for other use */
    CopyReader(Sql sql, String query, Function<SQLException, FerryException> explain, Runnable release) {
        this.sql = sql;
        this.explain = explain;
        this.release = release;
        this.copy = sql.with(connection -> {
            try {
                return connection.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT");
            } catch (SQLException e) {
                throw explain.apply(e);
            }
        });
    }

    @Override
    public byte @Nullable [] next() {
        if (ended) {
            return null;
        }
        try {
            byte[] row = copy.readFromCopy();
            if (row != null) {
                return Arrays.copyOf(row, row.length - 1);
            }
        } catch (SQLException e) {
            throw explain.apply(e);
        }
        ended = true;
        release.run();
        return null;
    }

    /** A COPY that is left halfway leaves its connection of no use. */
    @Override
    public void close() {
        if (!ended) {
            sql.close();
        }
    }
}
