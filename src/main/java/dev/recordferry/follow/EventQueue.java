package dev.recordferry.follow;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * From the reading thread to the listener's, bounded by count and by bytes. Events cross in bundles, since waking a
 * thread costs more than reading a small event. A bundle counts until the listener is done with it.
 */
final class EventQueue {
    /** Below the size of the largest documents, so that nothing more is fetched while one of those is held. */
    static final int MOST_BYTES = 8 << 20;

    private static final int BUNDLE_EVENTS = 256;

    private final int capacity;
    private final Deque<List<Event>> bundles = new ArrayDeque<>();
    private int count;
    private long bytes;

    // The reading thread's own.
    private List<Event> open = new ArrayList<>();
    private long openBytes;

    EventQueue(int capacity) {
        this.capacity = capacity;
    }

    /** @param last whether getting the next event may take a while, so that this one should not wait for it */
    void add(Event event, boolean last) throws InterruptedException {
        hold(event);
        if (last || open.size() >= Math.min(BUNDLE_EVENTS, capacity / 2) || openBytes >= MOST_BYTES / 8) {
            flush();
        }
    }

    /** Adds it with the next {@link #flush}. */
    void hold(Event event) {
        open.add(event);
        openBytes += event.bytes();
    }

    synchronized void flush() throws InterruptedException {
        if (open.isEmpty()) {
            return;
        }
        while (count + open.size() > capacity) {
            wait();
        }
        bundles.add(open);
        count += open.size();
        bytes += openBytes;
        open = new ArrayList<>();
        openBytes = 0;
        notifyAll();
        while (bytes > MOST_BYTES) {
            wait();
        }
    }

    /** The oldest bundle, which stays until {@link #remove}; empty if none comes in time. */
    @SuppressWarnings("WaitNotInLoop")
    synchronized List<Event> peek(Duration patience) throws InterruptedException {
        if (bundles.isEmpty()) {
            wait(patience.toMillis());
        }
        return bundles.isEmpty() ? List.of() : bundles.getFirst();
    }

    synchronized void remove() {
        List<Event> done = bundles.removeFirst();
        count -= done.size();
        bytes -= done.stream().mapToLong(Event::bytes).sum();
        notifyAll();
    }

    synchronized boolean isEmpty() {
        return bundles.isEmpty();
    }
}
