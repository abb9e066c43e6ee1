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

/** The recent scheduled runs of this process, by pipeline title. */
public final class RecentRuns {
    public static final int KEPT = 40;

    private final Map<String, Deque<RunRecord>> kept = new HashMap<>();
    private final Map<String, RunRecord> last = new HashMap<>();
    private final Set<String> running = new HashSet<>();
    private Consumer<RunRecord> listener = run -> {};
    private long count;

    /** Sets the only listener, which is also called for runs that had nothing to do. */
    public synchronized void onEach(Consumer<RunRecord> listener) {
        this.listener = listener;
    }

    synchronized void begin(String title) {
        running.add(title);
    }

    synchronized void end(String title, Instant began, RunRecord.Result result, Outcome outcome) {
        String summary = result.good() ? outcome.summary().lines().findFirst().orElse("") : outcome.safeSummary();
        RunRecord run = new RunRecord(
                ++count, title, began, Duration.between(began, Instant.now()), result, summary, outcome.tables());
        running.remove(title);
        last.put(title, run);
        if (result != RunRecord.Result.IDLE) {
            Deque<RunRecord> runs = kept.computeIfAbsent(title, any -> new ArrayDeque<>());
            runs.addLast(run);
            if (runs.size() > KEPT) {
                runs.removeFirst();
            }
        }
        listener.accept(run);
    }

    /** Oldest first, and without those that had nothing to do, which would soon crowd the others out. */
    public synchronized List<RunRecord> of(String title) {
        return List.copyOf(kept.getOrDefault(title, new ArrayDeque<>()));
    }

    public synchronized Optional<RunRecord> last(String title) {
        return Optional.ofNullable(last.get(title));
    }

    public synchronized boolean isRunning(String title) {
        return running.contains(title);
    }
}
