package dev.recordferry.app.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CachedProbeTest {
    @Test
    void manyRequestsAskOnceAndNoneWaitsForAnAnswerThatDoesNotCome() {
        AtomicInteger asked = new AtomicInteger();
        CompletableFuture<String> database = new CompletableFuture<>();
        CachedProbe<String> probe = new CachedProbe<>(() -> {
            asked.incrementAndGet();
            return database.join();
        });
        for (int i = 0; i < 50; i++) {
            probe.refresh();
            assertThat(probe.answer()).isEmpty();
        }

        database.complete("here");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(probe.answer()).contains("here"));
        assertThat(asked).hasValue(1);
    }
}
