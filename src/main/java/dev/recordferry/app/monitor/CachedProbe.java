package dev.recordferry.app.monitor;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cached question to a database or a bucket. However many ask, and however long it takes, one is under way at most. */
final class CachedProbe<T> {
    private static final Duration FRESH = Duration.ofSeconds(5);
    private static final Duration WAIT = Duration.ofSeconds(2);
    private static final Duration OVERDUE = Duration.ofSeconds(10);

    private final Supplier<T> question;
    private CountDownLatch answered = new CountDownLatch(0);
    private Instant askedAt = Instant.EPOCH;
    private volatile Instant answeredAt = Instant.EPOCH;
    private volatile @Nullable T answer;
    private volatile @Nullable Problem failure;

    CachedProbe(Supplier<T> question) {
        this.question = question;
    }

    /** Asks again in the background, unless the answer is fresh or still to come. */
    synchronized void refresh() {
        if (answered.getCount() == 0
                && Duration.between(answeredAt, Instant.now()).abs().compareTo(FRESH) > 0) {
            CountDownLatch done = new CountDownLatch(1);
            answered = done;
            askedAt = Instant.now();
            Thread thread = new Thread(() -> ask(done), "status-probe");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void ask(CountDownLatch done) {
        try {
            answer = question.get();
            failure = null;
        } catch (RuntimeException e) {
            failure = FerryException.explain(e).problem();
        } finally {
            answeredAt = Instant.now();
            done.countDown();
        }
    }

    /** The latest answer. It waits for one that is on its way, but only for the first moments after that was asked for. */
    Optional<T> answer() {
        CountDownLatch done;
        Instant until;
        synchronized (this) {
            done = answered;
            until = askedAt.plus(WAIT);
        }
        try {
            done.await(
                    Math.min(
                            WAIT.toMillis(),
                            Duration.between(Instant.now(), until).toMillis()),
                    TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.ofNullable(answer);
    }

    /** The time to hold the latest answer against. While a new one is merely slow, the age of the old one is not lag. */
    synchronized Instant referenceTime() {
        return answered.getCount() > 0 && lastError() == null ? answeredAt : Instant.now();
    }

    /** Why the latest answer may be out of date. */
    synchronized ComponentStatus.@Nullable LastError lastError() {
        return answered.getCount() > 0 && Instant.now().isAfter(askedAt.plus(OVERDUE))
                ? new ComponentStatus.LastError(askedAt, "Its database or bucket has not answered since.")
                : ComponentStatus.LastError.of(answeredAt, failure);
    }
}
