package dev.recordferry.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventQueueTest {
    @ParameterizedTest
    @CsvSource({"3, 10, 3", "4000, 3000000, 2", "4000, 15000000, 0"})
    void aFullQueueHoldsTheReaderUpUntilTheListenerIsDone(int capacity, int bytes, int passing)
            throws InterruptedException {
        EventQueue queue = new EventQueue(capacity);
        AtomicInteger added = new AtomicInteger();
        Thread reader = new Thread(() -> {
            try {
                while (true) {
                    queue.add(new Event(null, bytes, null), true);
                    added.incrementAndGet();
                }
            } catch (InterruptedException e) {
                // The test is over.
            }
        });
        reader.start();
        try {
            await().atMost(Duration.ofMinutes(1)).until(() -> reader.getState() == Thread.State.WAITING);
            assertThat(queue.peek(Duration.ofMinutes(1))).hasSize(1);
            assertThat(added).hasValue(passing);
            queue.remove();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> reader.getState() == Thread.State.WAITING && added.get() == passing + 1);
        } finally {
            reader.interrupt();
        }
    }
}
