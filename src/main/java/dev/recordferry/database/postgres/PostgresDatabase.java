package dev.recordferry.database.postgres;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.Target;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ServerState;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.history.PostgresHistory;
import dev.recordferry.database.postgres.log.PostgresChangeLog;
import dev.recordferry.database.postgres.read.PostgresSnapshot;
import dev.recordferry.database.write.SpareConnection;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** A PostgreSQL database. */
public final class PostgresDatabase implements Database {

    private final Connections connections;
    private final SpareConnection spareConnection = new SpareConnection();

    public PostgresDatabase(DatabaseSettings settings) {
        this.connections = new Connections(settings);
    }

    @Override
    public Snapshot snapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return PostgresSnapshot.open(connections, choose);
    }

    @Override
    public Snapshot targetSnapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return PostgresSnapshot.open(connections, choose, true);
    }

    @Override
    public Target target(String importer, Report report) {
        return PostgresTarget.open(connections, spareConnection, importer, report);
    }

    @Override
    public Optional<ServerIdentity> serverIdentity(Report report) {
        try (Sql sql = connections.open()) {
            sql.run("BEGIN READ ONLY");
            return Optional.of(new ServerState(sql).serverIdentity());
        }
    }

    @Override
    public Ledger.Contents readLedger(String importer) {
        try (Sql sql = connections.open()) {
            return new SqlLedger(sql, importer, new LedgerTables(sql)).read();
        }
    }

    @Override
    public Optional<Ledger.RunTable> openRunTable(String importer) {
        return Optional.of(spareConnection.lendTo(afterClosing -> {
            Sql sql = connections.open();
            return sql.closeOnFailure(() -> {
                sql.run("SET default_transaction_isolation = 'read committed'; SET lock_timeout = '2s'");
                sql.perform(connection -> connection.setAutoCommit(false));
                return new SqlRunTable(sql, importer, new RunTableLocation(sql), afterClosing);
            });
        }));
    }

    @Override
    public ChangeLog changeLog(String reader) {
        return PostgresChangeLog.open(connections, reader);
    }

    @Override
    public OptionalLong retainedLogBytes(ChangeLog.Position position) {
        return PostgresChangeLog.retainedBytes(connections, position);
    }

    @Override
    public HistoryEngine history() {
        return PostgresHistory.open(connections);
    }

    @Override
    public DataSource dataSource() {
        return connections.dataSource();
    }
}
