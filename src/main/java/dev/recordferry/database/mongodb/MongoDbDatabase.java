package dev.recordferry.database.mongodb;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.Target;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** A database of a MongoDB replica set or standalone server. */
public record MongoDbDatabase(DatabaseSettings settings) implements Database {

    @Override
    public Snapshot snapshot(Function<List<TableListing>, Set<TableName>> choose) {
        return Connections.source(settings).transferTo(mongo -> new MongoSnapshot(mongo, choose));
    }

    @Override
    public Target target(String importer, Report report) {
        return Connections.target(settings).transferTo(mongo -> new MongoTarget(mongo, importer, report));
    }

    @Override
    public Optional<ServerIdentity> serverIdentity(Report report) {
        try (Connections mongo = Connections.target(settings)) {
            ServerState state = mongo.call(() -> ServerState.read(
                    mongo, mongo.hello(), CollectionInfo.all(mongo).values()));
            return Optional.of(state.serverIdentity());
        }
    }

    @Override
    public Ledger.Contents readLedger(String importer) {
        try (Connections mongo = Connections.target(settings)) {
            return MongoLedger.contents(mongo, MongoLedger.find(mongo, importer));
        }
    }

    @Override
    public Optional<Ledger.RunTable> openRunTable(String importer) {
        return Optional.of(new MongoRunTable(Connections.target(settings), importer));
    }

    @Override
    public ChangeLog changeLog(String reader) {
        return new MongoChangeLog(settings);
    }

    /** It fails only when it is used, since Camel asks for every database's when a route needs any. */
    @Override
    public DataSource dataSource() {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(this, arguments);
                    }
                    throw new FerryException(
                            "The database " + settings.describe() + " is MongoDB, so a route cannot send it SQL",
                            "Check your edits in routes/.");
                });
    }
}
