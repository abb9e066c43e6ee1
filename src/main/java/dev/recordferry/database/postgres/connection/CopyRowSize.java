package dev.recordferry.database.postgres.connection;

import dev.recordferry.model.runtime.RowBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.VisibleBufferedInputStream;

/**
 * Finds the size of a COPY's next row before the driver allocates it, from the header of the server's message. The
 * driver has no API for that, so this peeks into its input buffer.
 */
final class CopyRowSize {
    private static final byte COPY_DATA = 'd';
    private static final int HEADER = 5;

    private final VisibleBufferedInputStream input;
    private final Object executor;
    private boolean afterLargeRow;

    CopyRowSize(Connection connection) throws SQLException {
        this.executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
        try {
            Object stream = FieldUtils.readField(executor, "pgStream", true);
            this.input = (VisibleBufferedInputStream) FieldUtils.readField(stream, "pgInput", true);
        } catch (IllegalAccessException e) {
            throw otherDriver(e);
        }
    }

    /** The driver keeps the last row until it reads the next, which may be after a long wait for memory. */
    private void dropLastRow() {
        try {
            if (FieldUtils.readField(executor, "lockedFor", true) instanceof CopyOut copy) {
                FieldUtils.writeField(copy, "currentDataRow", null, true);
            }
        } catch (IllegalAccessException e) {
            throw otherDriver(e);
        }
    }

    private static IllegalStateException otherDriver(IllegalAccessException cause) {
        return new IllegalStateException("The PostgreSQL driver is not the one that RecordFerry was built with", cause);
    }

    /** Refuses the next row if it is too large, and waits until there is memory for it if it is large. */
    void awaitMemory() throws SQLException {
        if (afterLargeRow) {
            dropLastRow();
        }
        try {
            if (!input.ensureBytes(HEADER) || input.getBuffer()[input.getIndex()] != COPY_DATA) {
                return;
            }
        } catch (IOException e) {
            throw new SQLException("Database connection failed when reading from copy", "08006", e);
        }
        // The length counts its own four bytes and the row's line feed.
        int bytes = ByteBuffer.wrap(input.getBuffer()).getInt(input.getIndex() + 1) - HEADER;
        afterLargeRow = RowBudget.isLarge(bytes);
        RowBudget.reserve(bytes);
    }
}
