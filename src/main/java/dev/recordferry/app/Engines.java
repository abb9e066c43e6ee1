package dev.recordferry.app;

import dev.recordferry.capture.ScratchSpace;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.database.mongodb.MongoDbDatabase;
import dev.recordferry.database.mysql.MySqlDatabase;
import dev.recordferry.database.postgres.PostgresDatabase;

/** Picks a database's engine by its URL. */
public final class Engines {
    private Engines() {}

    public static Database open(DatabaseSettings settings) {
        if (settings.isMongo()) {
            return new MongoDbDatabase(settings, ScratchSpace::new);
        }
        return switch (settings.url().value().split(":", 3)[1]) {
            case "h2" -> new H2Database(settings);
            case "mariadb", "mysql" -> new MySqlDatabase(settings);
            default -> new PostgresDatabase(settings);
        };
    }
}
