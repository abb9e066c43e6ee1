package dev.recordferry.database.postgres.connection;

import dev.recordferry.model.runtime.RowBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.VisibleBufferedInputStream;

/**
 * The driver's input buffer during a COPY, to which it has no API. The header of the server's next message gives a row's
 * size before the driver allocates it. A short row is taken straight from the buffer, which saves a lock and a copy.
 */
final class CopyInputBuffer {
    private static final byte COPY_DATA = 'd';
    private static final int HEADER = 5;

    /** Half of that buffer, which would otherwise grow. */
    private static final int MAX_BUFFERED_BYTES = 4096;

    private final VisibleBufferedInputStream input;
    private final Object executor;
    private boolean afterLargeRow;

    CopyInputBuffer(Connection connection) throws SQLException {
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

    /** The next row without its line feed; null if the driver must read it, or another kind of message comes next. */
    byte @Nullable [] takeIfBuffered() throws SQLException {
        try {
            if (afterLargeRow || !input.ensureBytes(HEADER) || input.getBuffer()[input.getIndex()] != COPY_DATA) {
                return null;
            }
            int bytes = nextRowBytes();
            if (bytes < 0 || bytes > MAX_BUFFERED_BYTES || !input.ensureBytes(HEADER + bytes + 1)) {
                return null;
            }
            int start = input.getIndex() + HEADER;
            byte[] row = Arrays.copyOfRange(input.getBuffer(), start, start + bytes);
            input.skipNBytes(HEADER + bytes + 1L);
            return row;
        } catch (IOException e) {
            throw connectionFailed(e);
        }
    }

    /** The message's length counts its own four bytes and the row's line feed. */
    private int nextRowBytes() {
        return ByteBuffer.wrap(input.getBuffer()).getInt(input.getIndex() + 1) - HEADER;
    }

    private static SQLException connectionFailed(IOException cause) {
        return new SQLException("Database connection failed when reading from copy", "08006", cause);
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
            throw connectionFailed(e);
        }
        int bytes = nextRowBytes();
        afterLargeRow = RowBudget.isLarge(bytes);
        RowBudget.reserve(bytes);
    }
}
