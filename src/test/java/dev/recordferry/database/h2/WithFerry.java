package dev.recordferry.database.h2;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty source and an empty target. */
abstract class WithFerry {
    @TempDir
    Path folder;

    Ferry ferry;
    TestDatabase source;
    TestDatabase target;

    @BeforeEach
    void openBoth() {
        ferry = new Ferry(folder);
        source = ferry.source;
        target = ferry.target;
    }

    @AfterEach
    void closeBoth() {
        ferry.close();
    }
}
