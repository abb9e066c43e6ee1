package dev.recordferry.database.postgres.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Hashes the text of a key's values, parted by tabs. {@code concat_ws} writes each value as COPY does, but for escapes.
 * A key that is one UUID is hashed by its 16 bytes, which spares the server writing it as text.
 *
 * @param metered is given what the server sends
 */
record PostgresKeyHashes(
        PostgresSnapshot snapshot,
        Table table,
        TableSlicer.Rows rows,
        boolean oneUuid,
        UnaryOperator<LineReader> metered)
        implements KeyHashes {
    private static final String SAMPLE = "Does the server hash this alike?";

    /** Empty if the server's hashes would differ from ours, as with another encoding or byte order. */
    static Optional<KeyHashes> of(
            PostgresSnapshot snapshot, Table table, TableSlicer.Rows rows, UnaryOperator<LineReader> metered) {
        String alike = "SELECT 1 WHERE current_setting('server_encoding') = 'UTF8' AND hashtext(%s) = %s"
                .formatted(Sql.literal(SAMPLE), HashBytes.of(SAMPLE.getBytes(UTF_8)));
        boolean oneUuid = table.key().size() == 1 && isUuid(table.keyColumns().get(0));
        return snapshot.numbers(table, alike, rows.from()).isEmpty()
                ? Optional.empty()
                : Optional.of(new PostgresKeyHashes(snapshot, table, rows, oneUuid, metered));
    }

    private static boolean isUuid(Column column) {
        return column.type().sql().equals("uuid");
    }

    @Override
    public boolean hasLongKeys() {
        return table.keyColumns().stream().anyMatch(PostgresKeyHashes::isUuid);
    }

    @Override
    public int bucketOf(byte[] key, int buckets) {
        return HashBytes.of(oneUuid ? uuidBytes(key) : unescaped(key)) & (buckets - 1);
    }

    private static byte[] unescaped(byte[] key) {
        return ArrayUtils.contains(key, (byte) '\\')
                ? String.join("\t", Lines.split(key)).getBytes(UTF_8)
                : key;
    }

    private static byte[] uuidBytes(byte[] key) {
        UUID id = UUID.fromString(new String(key, ISO_8859_1));
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    @Override
    public LineReader counts(int buckets) {
        String query = "SELECT " + bucket(buckets) + ", count(*) FROM " + rows.from() + " GROUP BY 1";
        return metered.apply(snapshot.copyGroups(table, query, rows.from()));
    }

    @Override
    public LineReader bucketsOfRows(int buckets) {
        return metered.apply(snapshot.copy(table, "SELECT " + bucket(buckets) + " FROM " + rows.from(), rows.from()));
    }

    @Override
    public LineReader keys(BitSet wanted, int buckets) {
        String bits = HexFormat.of().formatHex(Arrays.copyOf(wanted.toByteArray(), buckets / 8 + 1));
        String isWanted = "get_bit('\\x" + bits + "'::bytea, " + bucket(buckets) + ") = 1";
        String query = "SELECT " + Sql.quote(table.key()) + " FROM "
                + rows.and(isWanted).from();
        return metered.apply(snapshot.copy(table, query, rows.from()));
    }

    private String bucket(int buckets) {
        String hash = oneUuid ? "uuid_hash(%s)" : "hashtext(concat_ws(chr(9), %s) COLLATE \"C\")";
        return hash.formatted(Sql.quote(table.key())) + " & " + (buckets - 1);
    }
}
