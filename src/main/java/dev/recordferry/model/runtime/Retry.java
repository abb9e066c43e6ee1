package dev.recordferry.model.runtime;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.recordferry.model.FerryException;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Retries with Failsafe, but loads it only after a first failure, so that it adds nothing to a command's start-up. */
public final class Retry {
    private Retry() {}

    /** The work takes the number of the attempt, from 1. */
    public static <T> T run(IntFunction<T> work, Supplier<RetryPolicy<T>> policy) {
        try {
            return work.apply(1);
        } catch (FerryException first) {
            return Failsafe.with(policy.get()).get(execution -> {
                if (execution.isFirstAttempt()) {
                    throw first;
                }
                return work.apply(execution.getAttemptCount() + 1);
            });
        }
    }
}
