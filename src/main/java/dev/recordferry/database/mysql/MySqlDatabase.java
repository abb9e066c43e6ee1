package dev.recordferry.database.mysql;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Database;
import dev.recordferry.database.DriverSource;
import dev.recordferry.database.HistoryEngine;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Target;
import dev.recordferry.model.Listing;
import dev.recordferry.model.Origin;
import dev.recordferry.model.Report;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** A database of MySQL 8 or later, or of MariaDB 10.5 or later. */
public final class MySqlDatabase implements Database {
    private final Connections connections;

    public MySqlDatabase(DatabaseSettings settings) {
        this.connections = new Connections(settings);
    }

    @Override
    public Snapshot snapshot(Function<List<Listing>, Set<TableName>> choose) {
        return MySqlSnapshot.open(connections, choose);
    }

    @Override
    public Target target(String importer, Report report) {
        return MySqlTarget.open(connections, importer, report);
    }

    @Override
    public Optional<Origin> origin(Report report) {
        try (Sql sql = connections.open(connections::failed)) {
            return Optional.of(new ServerState(sql, connections.mariaDb(sql)).origin());
        }
    }

    @Override
    public Ledger.Standing standing(String importer) {
        return MySqlTarget.standing(connections, importer);
    }

    @Override
    public ChangeLog changeLog(String reader) {
        return MySqlChangeLog.open(connections, reader);
    }

    @Override
    public HistoryEngine history() {
        return MySqlHistory.open(connections);
    }

    @Override
    public DataSource dataSource() {
        return new DriverSource(connections::connect);
    }
}
