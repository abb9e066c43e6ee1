package dev.recordferry.crash;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Does something again and again on a thread of its own. Closing waits for it, and throws what it threw. */
final class Repeating implements AutoCloseable {
    private final AtomicInteger rounds = new AtomicInteger();
    private final CompletableFuture<Void> work;
    private volatile boolean stopped;

    Repeating(Duration pause, Runnable round) {
        work = inBackground(() -> {
            while (!stopped) {
                round.run();
                rounds.incrementAndGet();
                LockSupport.parkNanos(pause.toNanos());
            }
            return null;
        });
    }

    /** Not in the common pool, which may have a single thread. */
    static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    /** Waits until it has finished this many rounds, or failed. */
    void awaitRounds(int count) {
        await().atMost(Duration.ofMinutes(3)).until(() -> rounds.get() >= count || work.isDone());
    }

    @Override
    public void close() {
        stopped = true;
        work.orTimeout(3, TimeUnit.MINUTES).join();
    }
}
