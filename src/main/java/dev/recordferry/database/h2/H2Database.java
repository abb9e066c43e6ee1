package dev.recordferry.database.h2;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.Target;
import dev.recordferry.database.h2.catalog.ServerState;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.history.H2History;
import dev.recordferry.database.h2.read.H2Snapshot;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** An H2 database: a file, a server, or one in memory. */
public record H2Database(Connections connections) implements Database {

    public H2Database(DatabaseSettings settings) {
        this(new Connections(settings));
    }

    @Override
    public Snapshot snapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return H2Snapshot.open(connections, choose);
    }

    @Override
    public Target target(String importer, Report report) {
        return H2Target.open(connections, importer, report, () -> {});
    }

    /** An empty temporary file substitutes for the one that the first import will create. */
    @Override
    public Target targetForChecking(String importer, Report report) {
        if (!connections.isCreatableFile()) {
            return target(importer, report);
        }
        Scratch scratch = new Scratch();
        return H2Target.open(connections.forFile(scratch.newFile()), importer, report, scratch::close);
    }

    @Override
    public Optional<ServerIdentity> serverIdentity(Report report) {
        return connections.openIfExists(report).map(connected -> {
            try (Sql sql = connected) {
                return ServerState.serverIdentity(sql);
            }
        });
    }

    @Override
    public Ledger.Contents readLedger(String importer) {
        Optional<Sql> existing = connections.openWithoutWaiting();
        if (existing.isEmpty()) {
            return new Ledger.Contents(Optional.empty(), Optional.empty());
        }
        try (Sql sql = existing.get()) {
            return new H2Ledger(sql, sql, importer).read();
        }
    }

    @Override
    public Optional<Ledger.RunTable> openRunTable(String importer) {
        return connections
                .openWithoutWaiting()
                .map(sql -> sql.closeOnFailure(() -> {
                    sql.run("SET LOCK_TIMEOUT 2000");
                    sql.run("SET AUTOCOMMIT FALSE");
                    return new SqlRunTable(sql, importer, new RunTableLocation(sql));
                }));
    }

    @Override
    public HistoryEngine history() {
        return new H2History(connections.openForHistory());
    }

    @Override
    public HistoryEngine historyForReading() {
        return new H2History(connections.openSource(connections::failed));
    }

    @Override
    public DataSource dataSource() {
        return connections.dataSource();
    }
}
