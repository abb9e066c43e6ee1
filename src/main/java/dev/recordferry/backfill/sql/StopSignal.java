package dev.recordferry.backfill.sql;

import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Stops a run. All of a run's waits go through this, so that a stop ends them at once. */
public final class StopSignal {
    private final CountDownLatch latch = new CountDownLatch(1);

    public void stop() {
        latch.countDown();
    }

    public boolean stopped() {
        return latch.getCount() == 0;
    }

    /** Throws if the run is to stop. */
    public void check() {
        sleep(Duration.ZERO);
    }

    public void sleep(Duration time) {
        try {
            if (!latch.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            stop();
            Thread.currentThread().interrupt();
        }
        throw new FerryException("The backfill was told to stop", "");
    }
}
