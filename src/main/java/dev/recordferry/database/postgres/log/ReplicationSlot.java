package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.FerryException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/** A logical replication slot. */
record ReplicationSlot(Sql sql, String name, Connections connections) {
    private static final String IN_USE = "55006";

    /** The signature, flags and extension length that begin a binary COPY. */
    private static final int COPY_HEADER = 19;

    /** WAL is freed in segments of 16 MB. */
    private static final long MIN_BYTES_TO_FREE = 64L << 20;

    void requireLogicalDecoding(boolean toCreate) {
        List<String> lacking = sql.texts("""
                SELECT CASE WHEN current_setting('rds.logical_replication', true) IS NULL THEN remedy ELSE coalesce(on_rds, remedy) END FROM (VALUES
                  (pg_is_in_recovery(), '-- It is a replica: connect to the primary, or use capture=scan.', NULL),
                  (current_setting('wal_level') <> 'logical', 'ALTER SYSTEM SET wal_level = logical;  -- and restart the server',
                   '-- Set rds.logical_replication to 1 in the RDS parameter group, and reboot.'),
                  (? AND current_setting('max_replication_slots')::int <= (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> ?),
                   format('ALTER SYSTEM SET max_replication_slots = %s;  -- and restart the server', current_setting('max_replication_slots')::int + 1),
                   '-- Raise max_replication_slots in the RDS parameter group, and reboot.'),
                  (NOT EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
                                                       OR rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')),
                   format('ALTER ROLE %I REPLICATION;', current_user), format('GRANT rds_replication TO %I;', current_user))) needs (missing, remedy, on_rds)
                WHERE missing""", toCreate, name);
        if (!lacking.isEmpty()) {
            throw new FerryException(
                    "capture=log cannot read the log of " + connections.describe(),
                    "Have an administrator run:\n  " + String.join("\n  ", lacking));
        }
    }

    /** A slot that is behind is fine: repeated changes only send their rows again. */
    void requireAt(String position, boolean published) {
        List<String> problems =
                sql.texts("""
                SELECT CASE WHEN wal_status = 'lost' OR restart_lsn IS NULL THEN 'has lost WAL that it still needed, most likely to max_slot_wal_keep_size'
                            WHEN confirmed_flush_lsn > ?::pg_lsn THEN 'is ahead of the last run, so something else has read from it'
                            WHEN pg_current_wal_insert_lsn() < ?::pg_lsn THEN 'belongs to a server that has gone back in time'
                            WHEN NOT ? THEN 'has lost its publication' ELSE '' END
                FROM pg_replication_slots WHERE slot_name IN (?, ?) AND database = current_database()
                ORDER BY slot_name""", position, position, published, name, successor().name());
        if (problems.isEmpty() || !problems.get(0).isEmpty()) {
            throw new FerryException(
                    "The replication slot " + name + " of " + connections.describe() + " "
                            + (problems.isEmpty() ? "is gone" : problems.get(0)),
                    "Changes may have been missed, so nothing was published. Begin a new stream with `export --restart`;"
                            + " or export once with capture=scan, which finds them, so that the targets need no resync.");
        }
    }

    /**
     * Whether it exists with all its WAL, and its publication, which has the same name, is older than anything that it
     * has yet to decode.
     */
    boolean isUsable() {
        return sql.exists("""
                SELECT FROM pg_replication_slots s JOIN pg_publication p ON pubname = slot_name
                WHERE slot_name = ? AND database = current_database() AND wal_status IN ('reserved', 'extended')
                  AND confirmed_flush_lsn IS NOT NULL AND age(p.xmin) >= age(s.catalog_xmin)""", name);
    }

    /** It exists only during a {@link SlotReplacement}, or after one was interrupted. */
    ReplicationSlot successor() {
        return new ReplicationSlot(sql, name + "_next", connections);
    }

    void create() {
        sql.texts("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name);
    }

    /**
     * Creates a temporary slot in place of this one. The server drops it when the session ends or a statement fails.
     *
     * @return empty if the server has no room for both, as {@link #createFrom} needs
     */
    Optional<ReplicationSlot> createTemporary() {
        String create = """
                SELECT (pg_create_logical_replication_slot(? || '_' || pg_backend_pid(), 'pgoutput', true)).slot_name
                WHERE (SELECT count(*) FROM pg_replication_slots) + 2 <= current_setting('max_replication_slots')::int""";
        return sql.first(create, row -> new ReplicationSlot(sql, row.getString(1), connections), name);
    }

    /** Takes the place of another slot, at the same position, and is permanent. */
    void createFrom(ReplicationSlot other) {
        sql.texts("SELECT pg_copy_logical_replication_slot(?, ?, false)", other.name(), name);
        other.drop();
    }

    boolean drop() {
        String drop =
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()";
        return !sql.texts(drop, name).isEmpty();
    }

    long confirmed() {
        String lsn = sql.text("SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = ?", name);
        return LogSequenceNumber.valueOf(lsn).asLong();
    }

    /** The WAL that it, its temporary slot or its successor retains. */
    OptionalLong retainedBytes() {
        String query =
                "SELECT pg_current_wal_insert_lsn() - restart_lsn FROM pg_replication_slots WHERE starts_with(slot_name, ?) AND restart_lsn IS NOT NULL ORDER BY 1 DESC";
        return sql.first(query, row -> OptionalLong.of(row.getLong(1)), name).orElse(OptionalLong.empty());
    }

    /** Decodes each message up to a position, without advancing the slot. */
    void peek(String publication, String upTo, Consumer<ByteBuffer> messages) {
        sql.about("the replication slot " + name).perform(connection -> {
            CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut("""
                    COPY (SELECT data FROM pg_logical_slot_peek_binary_changes(%1$s, %2$s, NULL, 'proto_version', '1', 'publication_names', %3$s))
                    TO STDOUT (FORMAT binary)""".formatted(
                            Sql.literal(name), Sql.literal(upTo), Sql.literal(publication)));
            int header = COPY_HEADER;
            for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                ByteBuffer message = ByteBuffer.wrap(row).position(header);
                header = 0;
                // One field and its length; or -1, which ends the rows.
                if (message.getShort() == 1) {
                    messages.accept(message.position(message.position() + 4));
                }
            }
        });
    }

    /**
     * In one pass the server frees WAL only up to the first point from which decoding could restart. A second pass
     * frees it up to the last; otherwise the slot would retain this run's WAL, and the next run would read it again. A
     * slot that is in use, as by a monitor, is advanced by the next run.
     */
    void advance(String to) {
        String advance = """
                SELECT pg_replication_slot_advance(slot_name, %1$s) FROM pg_replication_slots
                WHERE slot_name = %2$s AND confirmed_flush_lsn < %1$s;
                SELECT pg_replication_slot_advance(slot_name, %1$s) FROM pg_replication_slots
                WHERE slot_name = %2$s AND confirmed_flush_lsn = %1$s AND confirmed_flush_lsn - restart_lsn > %3$s""".formatted(Sql.literal(to), Sql.literal(name), MIN_BYTES_TO_FREE);
        Sql.Failed failed = sql.tryInAutoCommit(advance).orElse(null);
        if (failed != null && !failed.state().equals(IN_USE)) {
            throw failed;
        }
    }
}
