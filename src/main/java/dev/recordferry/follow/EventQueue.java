package dev.recordferry.follow;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Passes events from the reader thread to the listener's thread, bounded by count and by bytes. Events move in batches,
 * since waking a thread costs more than reading a small event. A batch counts until it has been delivered.
 */
final class EventQueue {
    /** Below the size of the largest documents, so that nothing more is fetched while one of those is held. */
    static final int MAX_BYTES = 8 << 20;

    private static final int BATCH_EVENTS = 256;

    private final int capacity;
    private final Deque<List<Event>> batches = new ArrayDeque<>();
    private int count;
    private long bytes;

    // The batch being filled, which only the reader thread uses.
    private List<Event> pending = new ArrayList<>();
    private long pendingBytes;

    EventQueue(int capacity) {
        this.capacity = capacity;
    }

    /** @param last whether the next event may take a while, so that this one should be flushed now */
    void add(Event event, boolean last) throws InterruptedException {
        buffer(event);
        if (last || pending.size() >= Math.min(BATCH_EVENTS, capacity / 2) || pendingBytes >= MAX_BYTES / 8) {
            flush();
        }
    }

    /** Buffers the event until the next {@link #flush}. */
    void buffer(Event event) {
        pending.add(event);
        pendingBytes += event.bytes();
    }

    synchronized void flush() throws InterruptedException {
        if (pending.isEmpty()) {
            return;
        }
        while (count + pending.size() > capacity) {
            wait();
        }
        batches.add(pending);
        count += pending.size();
        bytes += pendingBytes;
        pending = new ArrayList<>();
        pendingBytes = 0;
        notifyAll();
        while (bytes > MAX_BYTES) {
            wait();
        }
    }

    /** The oldest batch, which stays queued until {@link #remove}; empty on timeout. */
    @SuppressWarnings("WaitNotInLoop")
    synchronized List<Event> peek(Duration timeout) throws InterruptedException {
        if (batches.isEmpty()) {
            wait(timeout.toMillis());
        }
        return batches.isEmpty() ? List.of() : batches.getFirst();
    }

    synchronized void remove() {
        List<Event> done = batches.removeFirst();
        count -= done.size();
        bytes -= done.stream().mapToLong(Event::bytes).sum();
        notifyAll();
    }

    synchronized boolean isEmpty() {
        return batches.isEmpty();
    }
}
