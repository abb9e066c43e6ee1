package dev.recordferry.storage;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Paces the attempts at one request, and says when to give up. */
final class Backoff {
    static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    static final int MOST_ATTEMPTS = 7;

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** One attempt at a long transfer can outlast the patience, and is still worth repeating. */
    private static final int FEWEST_ATTEMPTS_IF_REACHED = 3;

    private final long started = System.nanoTime();
    private final Duration firstPause;
    private int failures;

    Backoff(Duration firstPause) {
        this.firstPause = firstPause;
    }

    /**
     * Waits after a failure and returns true, or returns false if there is to be no further attempt.
     *
     * @param reached whether the store has ever answered
     */
    boolean pause(boolean reached) {
        failures++;
        boolean outOfTime = System.nanoTime() - started > PATIENCE.toNanos();
        if (failures >= MOST_ATTEMPTS || (outOfTime && (!reached || failures >= FEWEST_ATTEMPTS_IF_REACHED))) {
            return false;
        }
        long longest = firstPause.toNanos() << (failures - 1);
        try {
            TimeUnit.NANOSECONDS.sleep(ThreadLocalRandom.current().nextLong(longest / 2, longest));
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
