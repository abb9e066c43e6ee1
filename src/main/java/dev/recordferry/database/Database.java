package dev.recordferry.database;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/**
 * One database. Creating this object connects to nothing. Every failure is a {@link
 * dev.recordferry.model.FerryException} that names the database, contains no password and, when reading a source, no
 * value of a row.
 */
public interface Database {
    /**
     * Opens one consistent view of some tables. It needs only {@code SELECT} and writes nothing.
     *
     * @param choose picks from all the tables that exist, readable or not; may be called more than once
     * @throws SnapshotLostException if a concurrent migration interfered
     * @throws dev.recordferry.model.FerryException if it cannot see all of a chosen table, with the SQL that fixes it
     */
    Snapshot snapshot(Function<List<TableListing>, Set<TableName>> choose);

    /** As {@link #snapshot}, of a target: it may also use its user's rights as the tables' owner to see all their rows. */
    default Snapshot targetSnapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return snapshot(choose);
    }

    /**
     * Opens the database for one importer, and writes nothing permanent. It waits for that importer's lock, reports the
     * wait, and holds the lock until it is closed, across commits too.
     */
    Target target(String importer, Report report);

    /** As {@link #target}, for a command that commits nothing, and so must not create the database. */
    default Target targetForChecking(String importer, Report report) {
        return target(importer, report);
    }

    /** Without reporting waits. */
    default Target target(String importer) {
        return target(importer, line -> {});
    }

    /**
     * The identity that a snapshot would give, without locking or writing anything. Empty for a database file that does
     * not exist yet.
     */
    Optional<ServerIdentity> serverIdentity(Report report);

    /** Reads an importer's ledger and last failure without waiting for, or writing, anything. */
    Ledger.Contents readLedger(String importer);

    /**
     * Opens an importer's table of runs on a new connection, without the importer's lock. It gives up on any other lock
     * within seconds. Empty for a database file that does not exist yet.
     */
    Optional<Ledger.RunTable> openRunTable(String importer);

    /**
     * Opens the change log for one stream, waiting until no other exporter has it open.
     *
     * @param reader two lines: the stream's prefix, which is the same for all its exporters, and its full location
     */
    default ChangeLog changeLog(String reader) {
        throw new SettingsException("This kind of database has no log that RecordFerry can read", "Use capture=scan.");
    }

    /** How many bytes of log the server retains for a reader; empty if it retains none. */
    default OptionalLong retainedLogBytes(ChangeLog.Position position) {
        return OptionalLong.empty();
    }

    /** Connects for row history. The database must exist. */
    default HistoryEngine history() {
        throw new SettingsException("Row history needs PostgreSQL, MySQL, MariaDB or H2", "");
    }

    /** As {@link #history}, for a caller that only reads. */
    default HistoryEngine historyForReading() {
        return history();
    }

    /** For steps that users add to a route. */
    DataSource dataSource();
}
