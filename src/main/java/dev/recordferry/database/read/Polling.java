package dev.recordferry.database.read;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for a condition that a server does not signal. An exception from the condition ends the wait. */
public final class Polling {
    private Polling() {}

    public static void until(BooleanSupplier condition, Duration interval) {
        until(condition, interval, -1);
    }

    /** Returns false if the condition still fails after that many intervals. Failsafe is loaded only if it fails at first. */
    public static boolean until(BooleanSupplier condition, Duration interval, int maxIntervals) {
        try {
            return condition.getAsBoolean()
                    || Failsafe.with(RetryPolicy.<Boolean>builder()
                                    .handleIf((met, failure) -> failure == null && !met)
                                    .withDelay(interval)
                                    .withMaxRetries(maxIntervals)
                                    .build())
                            .get(condition::getAsBoolean);
        } catch (FailsafeException e) {
            throw new FerryException("Interrupted while waiting for the database", "Run the command again.", e);
        }
    }

    /** Sleeps between two polls of a background thread. Returns false as soon as it is stopped or interrupted. */
    public static boolean pause(Duration interval, CountDownLatch stop) {
        try {
            return !stop.await(interval.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
