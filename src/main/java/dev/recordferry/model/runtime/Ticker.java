package dev.recordferry.model.runtime;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Runs short periodic checks, which must not block, on one daemon thread. */
public final class Ticker {
    private static final ScheduledThreadPoolExecutor CLOCK = new ScheduledThreadPoolExecutor(
            1,
            BasicThreadFactory.builder()
                    .namingPattern("recordferry-ticker")
                    .daemon(true)
                    .build());

    static {
        CLOCK.setRemoveOnCancelPolicy(true);
    }

    private Ticker() {}

    /** Repeats until the result is cancelled. Checks that were missed while the process was paused are skipped. */
    public static Future<?> every(Duration period, Runnable check) {
        return CLOCK.scheduleWithFixedDelay(check, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }
}
