package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.AdvisoryLock;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.read.Polling;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * The slot and publication that a first export creates, until a manifest may refer to them. If the export fails or is
 * stopped, they are dropped, since an orphaned slot would retain WAL unnoticed. Until then the slot is temporary, so
 * that the server drops it even if the process is killed.
 */
final class ProvisionalSlot implements AutoCloseable {
    /** How long a shutdown waits for the export to end by itself. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final ReplicationSlot permanent;
    private final boolean newPublication;
    private final AdvisoryLock lock;
    private final long backend;
    private final CountDownLatch keptOrRemoved = new CountDownLatch(1);
    private final Thread shutdownHook = new Thread(this::removeAfterGrace, "recordferry-remove-slot");
    private ReplicationSlot slot;

    /**
     * @param lock what the slot's connection holds to exclude other exporters
     * @param newPublication whether this export created the publication
     */
    ProvisionalSlot(ReplicationSlot permanent, AdvisoryLock lock, boolean newPublication) {
        this.lock = lock;
        this.permanent = permanent;
        this.slot = permanent;
        this.newPublication = newPublication;
        this.backend = permanent.sql().number("SELECT pg_backend_pid()");
    }

    /** From now on, a JVM shutdown drops what was created. */
    void removeOnShutdown() {
        try {
            Runtime.getRuntime().addShutdownHook(shutdownHook);
        } catch (IllegalStateException stopping) {
            throw stopped();
        }
    }

    /** Waits until the transactions that are open now have ended. */
    void createSlot() {
        Connections.abortOnDisconnect(permanent.sql());
        permanent.createTemporary().ifPresentOrElse(temporary -> slot = temporary, permanent::create);
    }

    /** The slot to read. */
    ReplicationSlot slot() {
        return slot;
    }

    /** Makes the slot permanent. */
    synchronized void keep() {
        if (keptOrRemoved.getCount() == 0) {
            throw stopped();
        }
        if (!slot.equals(permanent)) {
            permanent.createFrom(slot);
            slot = permanent;
        }
        keptOrRemoved.countDown();
    }

    @Override
    public void close() {
        try {
            if (!slot.equals(permanent)) {
                slot.drop();
            }
        } catch (FerryException connectionLost) {
            // The server dropped the temporary slot with the session.
        }
        remove();
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException stopping) {
            // The hook is running, and finds nothing left to do.
        }
    }

    private void removeAfterGrace() {
        if (Polling.pause(GRACE, keptOrRemoved)) {
            remove();
        }
    }

    /**
     * Uses a new connection, since the export's may be blocked or lost. That one is terminated last, as its lock
     * excludes other exporters.
     */
    private synchronized void remove() {
        if (keptOrRemoved.getCount() == 0) {
            return;
        }
        try (Sql sql = permanent.connections().open()) {
            sql.run("SET statement_timeout = '5s'; SET synchronous_commit = local");
            Publication publication = new Publication(sql, permanent.name());
            if (sql.exists("SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = " + backend)) {
                if (newPublication) {
                    publication.drop();
                }
                sql.texts(
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND NOT active",
                        permanent.name());
                sql.run("SELECT pg_terminate_backend(" + backend + ")");
            } else if (newPublication && isUnused(sql)) {
                publication.drop();
            }
        } catch (FerryException unreachable) {
            // `status` shows a leftover slot. The next export, or `export --release`, finds both by name.
        } finally {
            keptOrRemoved.countDown();
        }
    }

    /** Once the export's connection is lost, another exporter may have begun to use the publication. */
    private boolean isUnused(Sql sql) {
        return sql.exists(
                        "SELECT WHERE pg_try_advisory_lock(" + AdvisoryLock.LOCK_CLASS + ", " + lock.legacyKey() + ")")
                && !sql.exists("SELECT FROM pg_replication_slots WHERE slot_name = ?", permanent.name());
    }

    private static FerryException stopped() {
        return new FerryException("The export was stopped", "Nothing was published.");
    }
}
