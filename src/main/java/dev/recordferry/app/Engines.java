package dev.recordferry.app;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.database.postgres.PostgresDatabase;

/** Picks a database's engine by its URL. */
public final class Engines {
    private Engines() {}

    public static Database open(DatabaseSettings settings) {
        return settings.url().value().startsWith("jdbc:h2:")
                ? new H2Database(settings)
                : new PostgresDatabase(settings);
    }
}
