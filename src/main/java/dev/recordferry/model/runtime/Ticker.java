package dev.recordferry.model.runtime;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Repeats short checks, which must not block, on one thread that does not keep the process alive. */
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

    /** Until the result is cancelled. Ticks that a pause of the process has missed are not made up. */
    public static Future<?> every(Duration period, Runnable check) {
        return CLOCK.scheduleWithFixedDelay(check, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }
}
