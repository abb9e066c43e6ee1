package dev.recordferry.backfill;

import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** All of a run's waiting, which a stop cuts short. */
final class Pace {
    private final CountDownLatch stop = new CountDownLatch(1);

    void stop() {
        stop.countDown();
    }

    boolean stopped() {
        return stop.getCount() == 0;
    }

    /** Throws if the run is to stop. */
    void check() {
        sleep(Duration.ZERO);
    }

    void sleep(Duration time) {
        try {
            if (!stop.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            stop();
            Thread.currentThread().interrupt();
        }
        throw new FerryException("It was told to stop.");
    }
}
