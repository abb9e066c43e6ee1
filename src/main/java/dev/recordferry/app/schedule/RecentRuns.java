package dev.recordferry.app.schedule;

import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** What this process remembers of its scheduled runs, by the titles of their pipelines. */
public final class RecentRuns {
    public static final int KEPT = 40;

    private final Map<String, Deque<RunRecord>> kept = new HashMap<>();
    private final Map<String, RunRecord> last = new HashMap<>();
    private final Set<String> isRunning = new HashSet<>();
    private Consumer<RunRecord> listener = run -> {};
    private long count;

    /** The one listener, which also hears of runs that had nothing to do. */
    public synchronized void onEach(Consumer<RunRecord> listener) {
        this.listener = listener;
    }

    synchronized void begin(String part) {
        isRunning.add(part);
    }

    synchronized void end(String part, Instant began, RunRecord.Result result, Outcome outcome) {
        String summary = result.good() ? outcome.summary().lines().findFirst().orElse("") : outcome.safeSummary();
        RunRecord run = new RunRecord(
                ++count, part, began, Duration.between(began, Instant.now()), result, summary, outcome.tables());
        isRunning.remove(part);
        last.put(part, run);
        if (result != RunRecord.Result.IDLE) {
            Deque<RunRecord> its = kept.computeIfAbsent(part, any -> new ArrayDeque<>());
            its.addLast(run);
            if (its.size() > KEPT) {
                its.removeFirst();
            }
        }
        listener.accept(run);
    }

    /** Oldest first, and without those that had nothing to do, which would soon crowd the others out. */
    public synchronized List<RunRecord> of(String part) {
        return List.copyOf(kept.getOrDefault(part, new ArrayDeque<>()));
    }

    public synchronized Optional<RunRecord> last(String part) {
        return Optional.ofNullable(last.get(part));
    }

    public synchronized boolean isRunning(String part) {
        return isRunning.contains(part);
    }
}
