package dev.recordferry.database.h2;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty source and an empty target. */
public abstract class WithFerry {
    @TempDir
    public Path folder;

    public Ferry ferry;
    public TestDatabase source;
    public TestDatabase target;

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
