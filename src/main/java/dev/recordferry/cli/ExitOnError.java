package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Ends the process with exit code 1 after an {@link Error} on any thread. The command gets a few seconds to fail in its
 * usual way, with a rollback and the failure route. Then the process is halted, which is as safe as any crash.
 */
final class ExitOnError {
    private static final long NANOS_TO_FAIL = Duration.ofSeconds(8).toNanos();
    private static final byte[] HEAP_FULL =
            "Java ran out of heap. Give it more with -Xmx (in JAVA_OPTS for the launcher).\n".getBytes(UTF_8);

    /** Freed at the first Error, so that a full heap has room for the message. */
    @SuppressWarnings("UnusedVariable")
    private static volatile byte @Nullable [] reserve;

    private ExitOnError() {}

    static void install(Consumer<String> print) {
        reserve = new byte[1 << 20];
        Runtime runtime = Runtime.getRuntime();
        Thread watchdog = new Thread(() -> haltAfterError(runtime, print), "recordferry-exit-on-error");
        watchdog.setDaemon(true);
        watchdog.start();
        FatalError.watch(() -> {
            reserve = null;
            LockSupport.unpark(watchdog);
        });
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            FatalError.report(failure);
            if (FatalError.in(failure) == null) {
                print.accept("The thread " + thread.getName() + " failed with "
                        + failure.getClass().getName() + ".");
            }
        });
    }

    private static void haltAfterError(Runtime runtime, Consumer<String> print) {
        try {
            // Also links what is called below, which could fail once the heap is full.
            long now = System.nanoTime();
            System.err.write(HEAP_FULL, 0, 0);
            while (FatalError.get() == null) {
                LockSupport.park();
                now = System.nanoTime();
            }
            for (long end = now + NANOS_TO_FAIL; now < end; now = System.nanoTime()) {
                LockSupport.parkNanos(end - now);
            }
            print.accept(
                    FerryException.explain(requireNonNull(FatalError.get())).getMessage());
        } catch (OutOfMemoryError | LinkageError stillFull) {
            System.err.write(HEAP_FULL, 0, HEAP_FULL.length);
        } finally {
            runtime.halt(1);
        }
    }
}
