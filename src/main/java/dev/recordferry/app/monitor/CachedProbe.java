package dev.recordferry.app.monitor;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query to a database or a bucket, shared by concurrent requests. At most one runs at a time, and an old answer is
 * never given: a request waits for a new one.
 */
final class CachedProbe<T> {
    private final Supplier<T> query;
    private final Duration fresh;
    private final Duration patience;
    private @Nullable CompletableFuture<T> running;
    private CompletableFuture<Optional<T>> answer = CompletableFuture.completedFuture(Optional.empty());
    private long askedAt;

    /**
     * @param fresh for how long after a query began its answer is given again
     * @param patience for how long after a query began a request waits for it
     */
    CachedProbe(Supplier<T> query, Duration fresh, Duration patience) {
        this.query = query;
        this.fresh = fresh;
        this.patience = patience;
    }

    /** The result is empty if the query takes too long. */
    synchronized CompletableFuture<Optional<T>> ask() {
        if (running == null || (running.isDone() && System.nanoTime() - askedAt >= fresh.toNanos())) {
            askedAt = System.nanoTime();
            running = CompletableFuture.supplyAsync(query, CachedProbe::startThread);
            answer = running.thenApply(Optional::of)
                    .completeOnTimeout(Optional.empty(), patience.toMillis(), TimeUnit.MILLISECONDS);
        }
        return answer;
    }

    private static void startThread(Runnable work) {
        Thread thread = new Thread(work, "status-probe");
        thread.setDaemon(true);
        thread.start();
    }
}
