package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Database;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LogLockTest {
    /** {@code Aa} and {@code BB} have the same hash code. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void anExporterWaitsOnlyForItsOwnStreamAndNamesTheHolder(Engine engine, @TempDir Path folder) {
        try (Sync sync = engine == Engine.POSTGRES ? LogSync.postgres(folder) : LogSync.mariaDb(folder)) {
            sync.source.run("CREATE TABLE t (id int PRIMARY KEY)");
            Database source = sync.source.asProductDatabase("source");
            StringWriter output = new StringWriter();
            CompletableFuture<Result> waiting;
            try (ChangeLog rival = source.changeLog("Aa\nelsewhere")) {
                rival.lock(line -> {});
                sync.exporter("pathPrefix", "BB");
                assertThat(Repeating.inBackground(() -> sync.export("--release")))
                        .succeedsWithin(Duration.ofMinutes(1));

                sync.exporter("pathPrefix", "Aa");
                waiting = Repeating.inBackground(() -> sync.command(output, "export", "--release"));
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> waiting.isDone() || output.toString().contains("Waiting"));
            }
            waiting.join().succeeded().says("Waiting for another exporter", "(user " + sync.source.user());
        }
    }
}
