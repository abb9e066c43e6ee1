package dev.recordferry.database.postgres.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.model.runtime.Report;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the server's WAL writer at work during a large transaction. By default it wakes five times a second, so a
 * session that fills the WAL buffers sooner stops to write and fsync them itself. An asynchronous commit wakes it at
 * once, so a second connection commits empty transactions whenever unwritten WAL piles up.
 *
 * <p>It changes no data and needs no privilege. If it fails, the transaction is only slower.
 */
public final class WalWriterWaker implements AutoCloseable {
    /** A small import ends sooner, and so never connects. */
    private static final int DELAY_MILLIS = 300;

    /** Where connections are scarce, they are left to the loaders and to whatever watches for lock waits. */
    private static final String CONNECTIONS_TO_SPARE = """
            SELECT FROM pg_roles r, pg_database d, pg_stat_get_activity(NULL) used
            WHERE rolname = session_user AND datname = current_database() AND used.datid IS NOT NULL
            GROUP BY rolconnlimit, datconnlimit
            HAVING least(current_setting('max_connections')::int - count(*),
                         nullif(rolconnlimit, -1) - count(*) FILTER (WHERE used.usesysid = r.oid),
                         nullif(datconnlimit, -1) - count(*) FILTER (WHERE used.datid = d.oid)) >= 30""";

    /** Loops on the server, so that the network's latency does not matter. Only a transaction with an id really commits. */
    private static final String WAKE_FOR_A_MOMENT = """
            DO $$ BEGIN
              FOR i IN 1..5 LOOP
                PERFORM pg_current_xact_id() WHERE pg_current_wal_insert_lsn() - pg_current_wal_lsn() > 1024 * 1024;
                COMMIT;
                PERFORM pg_sleep(0.01);
              END LOOP;
            END $$""";

    private final Connections connections;
    private final Report report;
    private volatile boolean closed;

    public WalWriterWaker(Connections connections, Report report) {
        this.connections = connections;
        this.report = report;
    }

    /** Does nothing if the writing connection goes through a pooler, whose free sessions cannot be counted. */
    public void startBeside(Sql writing) {
        if (!PostgresSession.isPooled(writing) && hasConnectionsToSpare(writing)) {
            CompletableFuture.delayedExecutor(DELAY_MILLIS, TimeUnit.MILLISECONDS, Parallel::inBackground)
                    .execute(this::run);
        }
    }

    /** Asked before connecting, which might take the last one. The transaction must not keep its view of the sessions. */
    private static boolean hasConnectionsToSpare(Sql writing) {
        boolean enough = writing.exists(CONNECTIONS_TO_SPARE);
        writing.run("SELECT pg_stat_clear_snapshot()");
        return enough;
    }

    private void run() {
        if (closed) {
            return;
        }
        try (Sql sql = connections.open()) {
            sql.run("SET synchronous_commit = off");
            while (!closed) {
                sql.run(WAKE_FOR_A_MOMENT);
            }
        } catch (FerryException e) {
            if (!closed) {
                report.detail("Cannot wake the server's WAL writer. " + e.getMessage());
            }
        }
    }

    /** Does not wait. But an exiting JVM does, for the statement under way, which is why that is short. */
    @Override
    public void close() {
        closed = true;
    }
}
