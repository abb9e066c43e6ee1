package dev.recordferry.backfill;

import dev.recordferry.backfill.cursor.CursorBatches;
import dev.recordferry.backfill.cursor.StreamingCursor;
import dev.recordferry.backfill.cursor.Throttle;
import dev.recordferry.model.FatalError;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** One cursor's way through the route. Users edit that, so each step checks that it comes in its turn. */
public final class CursorRun {
    private static final Duration OLDEST_CURSOR = Duration.ofSeconds(10);

    /** What the walk does with the cursor's rows. */
    public interface Work {
        CursorBatches pass(Iterator<?> rows);

        /**
         * Whether to take another batch from this cursor.
         *
         * @param first whether it has given none yet
         * @param old whether it has been open for long enough
         */
        boolean goesOn(boolean first, boolean old);

        /** Writes a batch that went into the route at this {@link System#nanoTime}. */
        void write(RowBatch batch, long takenAt);

        /** Whether rows may be left once a batch is written. */
        boolean mayEndEarly();
    }

    private final StreamingCursor cursor;
    private final StreamingCursor.Opening opening;
    private final int batchSize;
    private final Throttle pace;
    private final Work work;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final long askedAt = System.nanoTime();
    private long closeAt;
    private long takenAt;
    private boolean wroteAny;
    private @Nullable CursorBatches pass;
    private @Nullable RowBatch unwritten;

    public CursorRun(StreamingCursor cursor, StreamingCursor.Opening opening, int batchSize, Throttle pace, Work work) {
        this.cursor = cursor;
        this.opening = opening;
        this.batchSize = batchSize;
        this.pace = pace;
        this.work = work;
    }

    /** Returns whether the cursor was read to its end. */
    public boolean through(BackfillRun.Route route) {
        route.send(this::fail);
        requireNoFailure();
        if (unwritten != null || pass == null) {
            throw CursorBatches.edited("ended without writing a batch");
        }
        if (!pass.exhausted() && !(wroteAny && work.mayEndEarly())) {
            throw CursorBatches.edited("ended before the rows did");
        }
        return pass.exhausted();
    }

    String nextQuery() {
        return step(() -> cursor.expect(opening));
    }

    void holdCursor(@Nullable Object body) {
        pass = step(() -> {
            if (!(body instanceof Iterator<?> rows) || pass != null) {
                throw CursorBatches.edited("did not hand on the cursor once");
            }
            return work.pass(rows);
        });
        // A query that is slow to answer is not asked again so soon that little else gets done.
        long now = System.nanoTime();
        closeAt = now + Math.max(OLDEST_CURSOR.toNanos(), 2 * (now - askedAt));
    }

    boolean hasBatch() {
        return failure.get() == null
                && step(() -> {
                    pace.check();
                    if (unwritten != null) {
                        throw CursorBatches.edited("went on without writing a batch");
                    }
                    return pass != null && pass.hasBatch() && work.goesOn(!wroteAny, System.nanoTime() - closeAt >= 0);
                });
    }

    RowBatch nextBatch() {
        RowBatch batch = step(() -> {
            if (unwritten != null || pass == null || !pass.hasBatch()) {
                throw CursorBatches.edited("asked for a batch out of turn");
            }
            takenAt = System.nanoTime();
            return pass.take(batchSize);
        });
        unwritten = batch;
        return batch;
    }

    void writeAndCommit(@Nullable Object body) {
        step(() -> {
            if (!(body instanceof RowBatch batch) || !batch.equals(unwritten)) {
                throw CursorBatches.edited("replaced a batch, or passed it twice");
            }
            work.write(batch, takenAt);
            return batch;
        });
        unwritten = null;
        wroteAny = true;
    }

    /** Keeps a step's failure with the run, whatever the route does with it. */
    private <T> T step(Supplier<T> body) {
        try {
            if (!Thread.currentThread().equals(thread)) {
                throw CursorBatches.edited("handed a batch to another thread");
            }
            requireNoFailure();
            return body.get();
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    private void fail(Throwable error) {
        failure.compareAndSet(null, error);
        FatalError.report(error);
    }

    private void requireNoFailure() {
        failure.compareAndSet(null, FatalError.get());
        if (failure.get() != null) {
            throw ExceptionUtils.asRuntimeException(failure.get());
        }
    }
}
