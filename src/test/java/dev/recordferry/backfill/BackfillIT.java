package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.FailingStep;
import dev.recordferry.testing.Jar;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Backfills as a process of their own: killed, told to stop, and in a small heap. */
class BackfillIT {
    @TempDir
    Path folder;

    private Jar start(String... javaOptions) {
        return Jar.start(folder, List.of(javaOptions), List.of("backfill", "t"));
    }

    @ParameterizedTest
    @EnumSource
    void afterAKillASecondRunDoesTheRestOnce(Engine engine) {
        try (Workplace place = new Workplace(engine.target(folder), folder)) {
            place.items(10);
            place.task("SELECT id FROM item", Workplace.COUNT_UP, "key: id", "batchSize: 3");

            start("-Drecordferry.crashAt=AFTER_COMMIT").await().failed(CrashPoint.EXIT_CODE);
            start("-Drecordferry.crashAt=BEFORE_COMMIT").await().failed(CrashPoint.EXIT_CODE);
            place.run().succeeded();

            assertThat(place.counts()).containsExactly("1|10");
        }
    }

    @Test
    void anErrorEndsTheCommandAndCommitsNothing() throws IOException {
        try (Workplace place = new Workplace(Engine.H2.target(folder), folder)) {
            place.items(10);
            place.task("SELECT id FROM item", Workplace.COUNT_UP, "key: id");
            FailingStep.install(folder, "backfill.yaml", "writeAndCommit");

            start().await().failed(1, FailingStep.ERROR);

            assertThat(place.counts()).containsExactly("0|10");
        }
    }

    @Test
    void stopsTidilyOnSigterm() {
        try (Workplace place = new Workplace(Engine.POSTGRES.target(folder), folder)) {
            place.items(1000);
            place.task("SELECT id FROM item WHERE n = 0", Workplace.COUNT_UP, "maxRowsPerSecond: 2");
            try (Jar jar = start()) {
                await().atMost(Duration.ofMinutes(1)).until(() -> place.counts().size() == 2);
                jar.stop().failed(143, "told to stop", "Run it again");
            }
            place.list().says("t: stopped");

            place.run("--set", "backfills.t.maxRowsPerSecond=0").succeeded();

            assertThat(place.counts()).containsExactly("1|1000");
        }
    }

    @ParameterizedTest
    @EnumSource
    void streamsMoreThanItsHeapHolds(Engine engine) {
        try (Workplace place = new Workplace(engine.target(folder), folder)) {
            place.items(engine == Engine.H2 ? 20_000 : 1000);
            place.task(
                    "SELECT id, REPEAT(CONCAT('x', n), " + (engine == Engine.H2 ? 2500 : 50_000)
                            + ") AS wide FROM item",
                    Workplace.COUNT_UP,
                    "key: id");

            start("-Xmx64m").await().succeeded();

            assertThat(place.counts()).singleElement().asString().startsWith("1|");
        }
    }
}
