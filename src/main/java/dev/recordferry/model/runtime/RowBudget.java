package dev.recordferry.model.runtime;

import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A memory budget that all threads share for large rows: together they hold no more than one row of the maximum size.
 * Rows up to the size of a batch do not count, and never wait.
 */
public final class RowBudget {
    private static final Semaphore FREE = new Semaphore(Limits.ROW_BYTES, true);
    private static final ThreadLocal<Share> READING = new ThreadLocal<>();

    private RowBudget() {}

    public static boolean isLarge(long rowBytes) {
        return rowBytes > Batch.BYTES;
    }

    /** A reader that knows a row's size calls this before it allocates the row. If a {@link Share} is reading, it
     * waits for the memory, or refuses a row that is too large. */
    public static void reserve(long rowBytes) {
        if (isLarge(rowBytes)) {
            Share share = READING.get();
            if (share != null) {
                share.reserve(rowBytes);
            }
        }
    }

    /** The memory that one reader of batches holds. A large row ends its batch, so that is one row at most. */
    public static final class Share implements AutoCloseable {
        private final AtomicInteger held = new AtomicInteger();
        private final Layout layout;
        private final Runnable afterWaiting;
        private @Nullable Row large;

        /** @param afterWaiting throws if the row is no longer wanted */
        public Share(Layout layout, Runnable afterWaiting) {
            this.layout = layout;
            this.afterWaiting = afterWaiting;
        }

        /**
         * Releases the last batch's memory and reads the next. A large row that its reader did not reserve waits here.
         */
        public Batch take(Operation operation, LineReader lines) {
            if (large != null) {
                large.release();
                large = null;
            }
            close();
            READING.set(this);
            try {
                Batch batch = Batch.take(layout, operation, () -> holdsMemory() ? null : next(lines));
                if (holdsMemory() && !batch.rows().isEmpty()) {
                    large = batch.rows().get(batch.rows().size() - 1);
                }
                return batch;
            } finally {
                READING.remove();
            }
        }

        private byte @Nullable [] next(LineReader lines) {
            byte[] line = lines.next();
            if (line != null && isLarge(line.length) && !holdsMemory()) {
                reserve(line.length);
            }
            return line;
        }

        boolean holdsMemory() {
            return held.get() > 0;
        }

        /** Nobody waits while holding memory, so there is no deadlock. What was held was an estimate, or for a row that was filtered out. */
        private void reserve(long rowBytes) {
            if (rowBytes > Limits.IMPORTED_ROW_BYTES) {
                throw Limits.rowTooLarge(layout.table());
            }
            int bytes = (int) Math.min(rowBytes, Limits.ROW_BYTES);
            if (bytes <= held.get()) {
                return;
            }
            close();
            try {
                FREE.acquire(bytes);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new FerryException("The run was interrupted", "", e);
            }
            held.addAndGet(bytes);
            afterWaiting.run();
        }

        /** Releases its memory. May be called from any thread, any number of times. */
        @Override
        public void close() {
            int bytes = held.getAndSet(0);
            if (bytes > 0) {
                FREE.release(bytes);
            }
        }
    }
}
