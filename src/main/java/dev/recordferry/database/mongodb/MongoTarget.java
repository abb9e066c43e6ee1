package dev.recordferry.database.mongodb;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Sequence;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** A database under an {@link ImporterLock}. With no transaction, documents are written one by one, the ledger last. */
final class MongoTarget implements Target {
    private final Connections mongo;
    private final ImporterLock lease;
    private final MongoLedger ledger;
    private final MongoRunTable runTable;
    private final MongoWriter writer;
    private final MongoSchema schema;

    MongoTarget(Connections mongo, String importer, Report report) {
        mongo.hello();
        this.mongo = mongo;
        this.lease = new ImporterLock(mongo, importer, ImporterLock.TERM, report);
        this.ledger = new MongoLedger(mongo, importer, lease);
        this.runTable = new MongoRunTable(mongo, importer);
        this.writer = new MongoWriter(mongo, lease);
        this.schema = new MongoSchema(mongo, lease);
    }

    @Override
    public void configure(boolean fireTriggers, boolean dryRun) {
        writer.dryRun = dryRun;
    }

    @Override
    public boolean atomic() {
        return false;
    }

    @Override
    public boolean wroteRows() {
        return writer.wrote;
    }

    @Override
    public void lockForWriting() {
        lease.acquire();
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Ledger.RunTable runTable() {
        return runTable;
    }

    @Override
    public TargetSchema schema() {
        return schema;
    }

    @Override
    public RowWriter writer() {
        return writer;
    }

    @Override
    public Sequences sequences() {
        return new Sequences() {
            @Override
            public List<Sequence> all() {
                return List.of();
            }

            @Override
            public OptionalLong maxOrMin(TableName table, String column, long from, long to, boolean greatest) {
                return OptionalLong.empty();
            }

            @Override
            public void restart(Sequence sequence, long next) {
                throw new IllegalArgumentException("MongoDB has no sequences");
            }
        };
    }

    @Override
    public void requirePrivileges(List<TableName> tables, boolean creating) {
        Document status = new Document("connectionStatus", 1).append("showPrivileges", true);
        BsonDocument login = mongo.call(() -> mongo.command(status)).getDocument("authInfo");
        List<String> needed = new ArrayList<>(List.of("find", "insert", "update", "remove"));
        if (creating) {
            needed.addAll(List.of("createCollection", "createIndex", "dropIndex"));
        }
        // Reading the ledger without a login has worked, so this server has no access control.
        if (login.getArray("authenticatedUsers").isEmpty()) {
            return;
        }
        Stream.concat(Stream.of(MongoLedger.COLLECTION), tables.stream()).forEach(table -> {
            List<String> missing = new ArrayList<>(needed);
            missing.removeAll(actions(login, table));
            if (!missing.isEmpty()) {
                throw new FerryException(
                        "The user of " + mongo.describe() + " lacks " + Wording.list(missing) + " on " + table,
                        mongo.grant("readWrite", "dbAdmin"));
            }
        });
    }

    private Set<String> actions(BsonDocument login, TableName table) {
        return login.getArray("authenticatedUserPrivileges").stream()
                .map(BsonValue::asDocument)
                .filter(privilege -> {
                    BsonDocument resource = privilege.getDocument("resource");
                    return resource.containsKey("anyResource")
                            || (covers(resource.get("db"), mongo.database().getName())
                                    && covers(resource.get("collection"), table.name()));
                })
                .flatMap(privilege -> privilege.getArray("actions").stream())
                .map(action -> action.asString().getValue())
                .collect(toSet());
    }

    private static boolean covers(@Nullable BsonValue granted, String name) {
        return new BsonString("").equals(granted) || new BsonString(name).equals(granted);
    }

    @Override
    public void commit() {
        ledger.commit();
    }

    @Override
    public void rollback() {
        ledger.rollback();
        writer.discardStaged();
    }

    @Override
    public void close() {
        writer.close();
        lease.close();
        mongo.close();
    }
}
