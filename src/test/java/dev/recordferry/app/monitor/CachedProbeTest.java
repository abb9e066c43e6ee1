package dev.recordferry.app.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Test;

class CachedProbeTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    @Test
    void manyRequestsAskOnceAndNoneWaitsForAnAnswerThatDoesNotCome() {
        AtomicInteger asked = new AtomicInteger();
        CompletableFuture<String> database = new CompletableFuture<>();
        CachedProbe<String> probe = new CachedProbe<>(
                () -> {
                    int number = asked.incrementAndGet();
                    return database.join() + " " + number;
                },
                Duration.ZERO,
                Duration.ofMillis(200));
        for (int i = 0; i < 50; i++) {
            assertThat(probe.ask().join()).isEmpty();
        }
        await().until(() -> asked.get() == 1);

        database.complete("answer");

        Optional<String> next = await().atMost(LONG).until(() -> probe.ask().join(), Optional::isPresent);
        assertThat(next).as("the answer that came late is old").isNotEqualTo(Optional.of("answer 1"));
    }

    @Test
    void aRequestWaitsForANewAnswerAndNeverGetsAnOldOne() throws InterruptedException {
        SynchronousQueue<String> database = new SynchronousQueue<>();
        CachedProbe<String> probe = new CachedProbe<>(() -> Failable.get(database::take), Duration.ZERO, LONG);
        CompletableFuture<Optional<String>> first = probe.ask();
        database.put("ok");
        assertThat(first.join()).contains("ok");

        CompletableFuture<Optional<String>> second = probe.ask();

        assertThat(second).isNotDone();
        database.put("lagging");
        assertThat(second.join()).contains("lagging");
    }

    @Test
    void aFreshAnswerIsShared() {
        CachedProbe<Integer> probe = new CachedProbe<>(new AtomicInteger()::incrementAndGet, LONG, LONG);
        assertThat(probe.ask().join()).contains(1);
        assertThat(probe.ask().join()).contains(1);
    }
}
