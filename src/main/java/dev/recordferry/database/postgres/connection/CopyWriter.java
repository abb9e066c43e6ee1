package dev.recordferry.database.postgres.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

/** Sends lines with COPY over one connection. A COPY stays open while batches for the same table keep coming. */
public final class CopyWriter {
    private final String options;

    /** Its failures name the table of the latest batch. */
    private Sql sql;

    private @Nullable CopyIn copy;
    private String currentTable = "";
    private byte[] buffer = new byte[0];

    /** The options follow FROM STDIN in the statement. */
    public CopyWriter(Sql sql, String options) {
        this.sql = sql;
        this.options = options;
    }

    /**
     * Sends one batch.
     *
     * @param table the target table that the rows are for, which a failure names
     * @param into a table and its columns, as COPY takes them
     * @param positions which fields of each line to send; null for all
     */
    public void send(TableName table, String into, List<byte[]> lines, int @Nullable [] positions) {
        if (!into.equals(currentTable)) {
            end();
            sql = sql.about(table);
        }
        sql.perform(connection -> {
            CopyManager api = connection.unwrap(PGConnection.class).getCopyAPI();
            CopyIn channel = copy != null ? copy : api.copyIn("COPY " + into + " FROM STDIN" + options);
            copy = channel;
            currentTable = into;
            buffer = buffer.length == 0 ? new byte[64 * 1024] : buffer;
            int length = 0;
            for (byte[] row : lines) {
                byte[] line = positions == null ? row : Layout.project(row, positions);
                if (length + line.length >= buffer.length) {
                    channel.writeToCopy(buffer, 0, length);
                    length = 0;
                }
                if (line.length >= buffer.length) {
                    channel.writeToCopy(line, 0, line.length);
                } else {
                    System.arraycopy(line, 0, buffer, length, line.length);
                    length += line.length;
                }
                buffer[length++] = '\n';
            }
            channel.writeToCopy(buffer, 0, length);
        });
    }

    /** Must precede any other use of the connection. The server's errors about the rows are thrown here. */
    public void end() {
        CopyIn channel = copy;
        copy = null;
        currentTable = "";
        if (channel != null) {
            sql.with(connection -> channel.endCopy());
        }
    }

    /** Ends a COPY whose rows are no longer wanted. */
    public void abandon() {
        try {
            end();
        } catch (Sql.Failed rolledBackNext) {
            // The transaction is about to be rolled back in any case.
        }
    }

    /** Which fields of a source row go to these of its columns; null if all do, in their order. */
    public static int @Nullable [] positions(Table source, Collection<String> columns) {
        List<String> names = source.columnNames();
        return names.equals(List.copyOf(columns))
                ? null
                : columns.stream().mapToInt(names::indexOf).toArray();
    }
}
