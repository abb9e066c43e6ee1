package dev.recordferry.database.mongodb;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import java.util.List;

/** MongoDB 5.0 or later. */
public final class MongoEngine extends Engine {
    static final String ID = "mongodb";

    public MongoEngine() {
        super(ID, List.of("MongoDB"), List.of("mongodb://", "mongodb+srv://"), "host:27017/database", Trait.DOCUMENTS);
    }

    @Override
    public Database open(DatabaseSettings settings) {
        return new MongoDbDatabase(settings);
    }
}
