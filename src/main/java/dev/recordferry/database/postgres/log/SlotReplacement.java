package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import java.util.Optional;

/**
 * Gets a slot past a backlog without reading it. To advance a slot and free its WAL, the server reads all that WAL twice,
 * whereas a new slot begins at the end. Wherever this fails, the old slot stays and is advanced.
 *
 * <p>A slot cannot be renamed. So the new one waits as the {@link ReplicationSlot#successor} while the old one is
 * dropped, and a crash at any point leaves one of them, at or before the published position.
 *
 * @param fresh a temporary slot
 */
record SlotReplacement(ReplicationSlot slot, ReplicationSlot fresh) implements AutoCloseable {
    /** A copy would lose this option of PostgreSQL 17, which an administrator may have set. */
    private static final String SYNCED_TO_STANDBYS =
            "SELECT FROM pg_replication_slots s WHERE slot_name = ? AND to_jsonb(s) ->> 'failover' = 'true'";

    /** Empty if the server has too few free slots, or if open transactions do not end within a second. */
    static Optional<SlotReplacement> begin(ReplicationSlot slot) {
        Sql sql = slot.sql();
        if (sql.exists(SYNCED_TO_STANDBYS, slot.name())) {
            return Optional.empty();
        }
        sql.run("SET statement_timeout = '1s'");
        try {
            return slot.createTemporary().map(fresh -> new SlotReplacement(slot, fresh));
        } catch (Sql.Failed refused) {
            return Optional.empty();
        } finally {
            sql.run("SET statement_timeout = 0");
        }
    }

    /** Call it once a position that was taken after {@link #begin} is durable in the bucket. */
    void complete() {
        slot.sql().tryInAutoCommit("""
                SELECT pg_copy_logical_replication_slot(%1$s, %2$s, false);
                SELECT pg_drop_replication_slot(%1$s);
                SELECT pg_drop_replication_slot(%3$s)""".formatted(
                        Sql.literal(fresh.name()), Sql.literal(slot.successor().name()), Sql.literal(slot.name())));
        resume(slot);
    }

    /** Finishes a replacement that has got as far as dropping the old slot, and abandons one that has not. */
    static void resume(ReplicationSlot slot) {
        ReplicationSlot successor = slot.successor();
        Sql sql = slot.sql();
        String isOnlySlotLeft = """
                SELECT FROM pg_replication_slots WHERE slot_name = ? AND database = current_database() AND wal_status <> 'lost'
                  AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?)""";
        if (sql.exists(isOnlySlotLeft, successor.name(), slot.name())) {
            slot.createFrom(successor);
        } else {
            successor.drop();
        }
    }

    @Override
    public void close() {
        try {
            fresh.drop();
        } catch (FerryException connectionLost) {
            // The server dropped the temporary slot with the session.
        }
    }
}
