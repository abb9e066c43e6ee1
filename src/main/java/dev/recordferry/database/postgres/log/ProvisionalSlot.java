package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.AdvisoryLock;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The slot and publication that a first export creates, until a manifest may name them. If the export fails or is
 * stopped, they are removed: a slot that no manifest names would hold WAL with nobody knowing why. The slot is
 * temporary until then, so that the server removes it even after a kill.
 */
final class ProvisionalSlot implements AutoCloseable {
    /** How long a process that is stopping leaves the export to end by itself. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final ReplicationSlot permanent;
    private final Connections connections;
    private final boolean newPublication;
    private final AdvisoryLock lock;
    private final long backend;
    private final CountDownLatch settled = new CountDownLatch(1);
    private final Thread onStop = new Thread(this::removeOnStop, "recordferry-remove-slot");
    private ReplicationSlot slot;

    /**
     * @param lock what the slot's connection holds against rivals
     * @param newPublication whether this export created the publication
     */
    ProvisionalSlot(ReplicationSlot permanent, AdvisoryLock lock, boolean newPublication) {
        this.lock = lock;
        this.permanent = permanent;
        this.slot = permanent;
        this.connections = permanent.connections();
        this.newPublication = newPublication;
        this.backend = permanent.sql().number("SELECT pg_backend_pid()");
    }

    /** From now on, stopping the process removes what was created. */
    void watchForStop() {
        try {
            Runtime.getRuntime().addShutdownHook(onStop);
        } catch (IllegalStateException stopping) {
            throw stopped();
        }
    }

    /** Waits until the transactions that are open now have ended. */
    void createSlot() {
        // Where the server can, it stops waiting once this process is gone.
        permanent
                .sql()
                .tryInAutoCommit(
                        "SELECT set_config(name, '1s', false) FROM pg_settings WHERE name = 'client_connection_check_interval'");
        permanent.createTemporary().ifPresentOrElse(temporary -> slot = temporary, permanent::create);
    }

    /** The slot to read. */
    ReplicationSlot slot() {
        return slot;
    }

    /** Makes the slot permanent. */
    synchronized void keep() {
        if (settled.getCount() == 0) {
            throw stopped();
        }
        if (!slot.equals(permanent)) {
            permanent.createFrom(slot);
            slot = permanent;
        }
        settled.countDown();
    }

    @Override
    public void close() {
        try {
            if (!slot.equals(permanent)) {
                slot.drop();
            }
        } catch (FerryException connectionLost) {
            // The temporary slot went with it.
        }
        remove();
        try {
            Runtime.getRuntime().removeShutdownHook(onStop);
        } catch (IllegalStateException stopping) {
            // The hook is running, and finds nothing left to do.
        }
    }

    private void removeOnStop() {
        try {
            if (!settled.await(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
                remove();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** On a connection of its own, since the export's may be waiting or lost. That one is ended last, as it keeps rivals out. */
    private synchronized void remove() {
        if (settled.getCount() == 0) {
            return;
        }
        try (Sql sql = connections.open(connections::failed)) {
            sql.run("SET statement_timeout = '5s'; SET synchronous_commit = local");
            Publication publication = new Publication(sql, permanent.name());
            if (holdsLock(sql)) {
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
            // `status` shows a slot that is left. The next export, or `export --release`, finds both by their name.
        } finally {
            settled.countDown();
        }
    }

    /** Once the export's connection is lost, a rival may be using the publication, or have begun a stream with it. */
    private boolean isUnused(Sql sql) {
        return sql.exists(
                        "SELECT WHERE pg_try_advisory_lock(" + AdvisoryLock.LOCK_CLASS + ", " + lock.legacyKey() + ")")
                && !sql.exists("SELECT FROM pg_replication_slots WHERE slot_name = ?", permanent.name());
    }

    private boolean holdsLock(Sql sql) {
        return sql.exists("SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = " + backend);
    }

    private static FerryException stopped() {
        return new FerryException("The export was stopped. Nothing was published.");
    }
}
