package dev.recordferry.database.mysql;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.Target;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ServerState;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.ddl.LedgerTables;
import dev.recordferry.database.mysql.history.MySqlHistory;
import dev.recordferry.database.mysql.log.MySqlChangeLog;
import dev.recordferry.database.mysql.read.MySqlSnapshot;
import dev.recordferry.database.write.SpareConnection;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** A MySQL or MariaDB database. */
public record MySqlDatabase(Connections connections, SpareConnection spareConnection) implements Database {

    public MySqlDatabase(DatabaseSettings settings) {
        this(new Connections(settings), new SpareConnection());
    }

    @Override
    public Snapshot snapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return MySqlSnapshot.open(connections, choose);
    }

    @Override
    public Target target(String importer, Report report) {
        return MySqlTarget.open(connections, spareConnection, importer, report);
    }

    @Override
    public Optional<ServerIdentity> serverIdentity(Report report) {
        try (Sql sql = connections.open()) {
            return Optional.of(new ServerState(sql).serverIdentity());
        }
    }

    @Override
    public Ledger.Contents readLedger(String importer) {
        try (Sql sql = connections.open()) {
            return new SqlLedger(sql, importer, new LedgerTables(connections, sql)).read();
        }
    }

    @Override
    public Optional<Ledger.RunTable> openRunTable(String importer) {
        return Optional.of(spareConnection.lendTo(afterClosing -> {
            Sql sql = connections.open();
            return sql.closeOnFailure(() -> {
                sql.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
                sql.run("SET lock_wait_timeout = 2, innodb_lock_wait_timeout = 2");
                sql.perform(connection -> connection.setAutoCommit(false));
                return new SqlRunTable(sql, importer, new RunTableLocation(connections, sql), afterClosing);
            });
        }));
    }

    @Override
    public ChangeLog changeLog(String reader) {
        return new MySqlChangeLog(connections, reader);
    }

    @Override
    public HistoryEngine history() {
        return MySqlHistory.open(connections);
    }

    @Override
    public DataSource dataSource() {
        return connections.dataSource();
    }
}
