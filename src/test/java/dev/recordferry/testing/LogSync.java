package dev.recordferry.testing;

import java.nio.file.Path;

/** A {@link Sync} whose exporter reads the log; PostgreSQL's as a superuser. */
public final class LogSync {
    private LogSync() {}

    public static Sync postgres(Path folder) {
        return new Sync(PostgresServer.shared().newDatabase("postgres"), Engine.POSTGRES.target(folder), folder)
                .exporter("capture", "log");
    }

    public static Sync mariaDb(Path folder) {
        return new Sync(MariaDbServer.shared().newDatabase("follower"), Engine.MARIADB.target(folder), folder)
                .exporter("capture", "log");
    }
}
