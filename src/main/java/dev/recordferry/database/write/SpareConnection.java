package dev.recordferry.database.write;

import dev.recordferry.database.Ledger;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Makes the recording of an import's progress and the search for its lock waits take turns. Each connects for a moment,
 * and together they then count as one connection against the user's limit.
 */
public final class SpareConnection {
    private final Semaphore turn = new Semaphore(1);

    /** For work that closes its connection before it returns. */
    public <T> T use(Supplier<T> work) {
        turn.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            turn.release();
        }
    }

    /** Opens a table of runs, which must call the given action once it has closed its connection. */
    public Ledger.RunTable lendTo(Function<Runnable, Ledger.RunTable> open) {
        turn.acquireUninterruptibly();
        try {
            return open.apply(turn::release);
        } catch (RuntimeException e) {
            turn.release();
            throw e;
        }
    }
}
