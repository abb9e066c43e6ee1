package dev.recordferry.database.postgres.connection;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends lines with COPY over one connection. A COPY stays open while batches for the same table keep coming. */
public final class CopyWriter {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final boolean freeze;

    /** The tables that have had a row which {@link BinaryRows} does not take. */
    private final Set<TableName> textOnly = new HashSet<>();

    /** Its failures name the table of the latest batch. */
    private Sql sql;

    private @Nullable CopyIn copy;
    private String currentTable = "";

    /** Null unless the open COPY is in the binary format. */
    private @Nullable BinaryRows binary;

    private ByteBuffer buffer = ByteBuffer.allocate(0);

    public CopyWriter(Sql sql, boolean freeze) {
        this.sql = sql;
        this.freeze = freeze;
    }

    /** Sends one batch of source rows into a table that has the target's columns, in the binary format if it can. */
    public void load(TableMapping destination, TableName table, List<byte[]> lines) {
        TableName target = destination.target().name();
        Map<String, Column> columns = destination.writableColumns();
        String into = Sql.quote(table) + " (" + Sql.join(columns.values(), column -> Sql.quote(column.name())) + ")";
        int[] positions = positions(destination.source(), columns.keySet());
        if (!into.equals(currentTable)) {
            begin(target, into, textOnly.contains(table) ? null : columns.values());
        }
        BinaryRows rows = binary;
        int sent = rows == null ? 0 : sql.with(connection -> sendBinary(rows, lines, positions));
        if (sent < lines.size()) {
            textOnly.add(table);
            send(target, into, lines.subList(sent, lines.size()), positions);
        }
    }

    /**
     * Sends one batch as text.
     *
     * @param table the target table that the rows are for, which a failure names
     * @param into a table and its columns, as COPY takes them
     * @param positions which fields of each line to send; null for all
     */
    public void send(TableName table, String into, List<byte[]> lines, int @Nullable [] positions) {
        if (!into.equals(currentTable) || binary != null) {
            begin(table, into, null);
        }
        sql.perform(connection -> {
            for (byte[] row : lines) {
                byte[] line = positions == null ? row : Layout.project(row, positions);
                if (line.length >= buffer.remaining()) {
                    flush();
                }
                if (line.length >= buffer.remaining()) {
                    requireNonNull(copy).writeToCopy(line, 0, line.length);
                } else {
                    buffer.put(line);
                }
                buffer.put((byte) '\n');
            }
            flush();
        });
    }

    /** Returns how many it sent: those before the first that must be sent as text. */
    private int sendBinary(BinaryRows rows, List<byte[]> lines, int @Nullable [] positions) throws SQLException {
        int sent = 0;
        for (byte[] row : lines) {
            byte[] line = positions == null ? row : Layout.project(row, positions);
            if (rows.maxBytes(line) > buffer.remaining()) {
                flush();
            }
            if (!rows.add(line)) {
                break;
            }
            sent++;
        }
        flush();
        return sent;
    }

    private void begin(TableName table, String into, @Nullable Collection<Column> binaryColumns) {
        end();
        sql = sql.about(table);
        buffer = buffer.capacity() == 0 ? ByteBuffer.allocate(BUFFER_BYTES) : buffer.clear();
        BinaryRows rows = binaryColumns == null
                ? null
                : BinaryRows.of(binaryColumns, buffer).orElse(null);
        String statement =
                "COPY %s FROM STDIN (FORMAT %s, FREEZE %b)".formatted(into, rows == null ? "text" : "binary", freeze);
        copy = sql.with(
                connection -> connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement));
        currentTable = into;
        binary = rows;
        if (rows != null) {
            buffer.put(BinaryRows.HEADER);
        }
    }

    private void flush() throws SQLException {
        requireNonNull(copy).writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }

    /** Must precede any other use of the connection. The server's errors about the rows are thrown here. */
    public void end() {
        CopyIn channel = copy;
        byte[] trailer = binary == null ? new byte[0] : BinaryRows.TRAILER;
        copy = null;
        binary = null;
        currentTable = "";
        if (channel != null) {
            sql.perform(connection -> {
                channel.writeToCopy(trailer, 0, trailer.length);
                channel.endCopy();
            });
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
