package dev.recordferry.database.mongodb;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import dev.recordferry.database.bson.Documents;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** MongoDB 5.0 or later. */
public final class MongoEngine implements Engine {
    private static final Set<Trait> TRAITS = EnumSet.of(Trait.DOCUMENTS);

    @Override
    public String id() {
        return Documents.ENGINE;
    }

    @Override
    public List<String> productNames() {
        return List.of("MongoDB");
    }

    @Override
    public List<String> urlSchemes() {
        return List.of("mongodb://", "mongodb+srv://");
    }

    @Override
    public String exampleAddress() {
        return "host:27017/database";
    }

    @Override
    public Set<Trait> traits() {
        return TRAITS;
    }

    @Override
    public Database open(DatabaseSettings settings) {
        return new MongoDbDatabase(settings);
    }
}
