package dev.recordferry.testing;

import java.nio.file.Path;

/** The kinds of source and target that the shared suites run on. */
public enum Engine {
    POSTGRES,
    H2;

    /** RecordFerry may only read it. */
    public TestDatabase source(Path folder) {
        return this == H2
                ? new H2File(folder.resolve("source"))
                : PostgresServer.shared().newDatabase("reader");
    }

    /** RecordFerry owns it, and is no superuser. */
    public TestDatabase target(Path folder) {
        return this == H2
                ? new H2File(folder.resolve("target"))
                : PostgresServer.shared().newDatabase("owner");
    }
}
