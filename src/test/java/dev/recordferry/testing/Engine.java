package dev.recordferry.testing;

import java.nio.file.Path;

/** The kinds of source and target that the shared suites run on. */
public enum Engine {
    POSTGRES,
    MARIADB,
    H2;

    /** RecordFerry may only read it. */
    public TestDatabase source(Path folder) {
        return database(folder.resolve("source"), "reader");
    }

    /** RecordFerry owns it, and is no superuser. */
    public TestDatabase target(Path folder) {
        return database(folder.resolve("target"), "owner");
    }

    private TestDatabase database(Path file, String user) {
        return switch (this) {
            case POSTGRES -> PostgresServer.shared().newDatabase(user);
            case MARIADB -> MariaDbServer.shared().newDatabase(user);
            case H2 -> new H2File(file);
        };
    }
}
