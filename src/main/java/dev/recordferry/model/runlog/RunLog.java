package dev.recordferry.model.runlog;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The recent runs of one exporter or importer, by whichever host, schedule or command.
 *
 * @param entries oldest first, without those that had nothing to do
 * @param active the run under way, or one that was {@link ActiveRun#interrupted}
 * @param failure the failed run, or the run whose later step failed, unless a run has succeeded since
 * @param lastAttempt when the last run ended, whatever its result
 * @param nextDue when the next scheduled run was due, as the process that made the last run knew; null without a cron
 */
public record RunLog(
        List<RunEntry> entries,
        @Nullable ActiveRun active,
        @Nullable RunEntry failure,
        @Nullable Instant lastAttempt,
        @Nullable Instant nextDue) {
    public static final RunLog EMPTY = new RunLog(List.of(), null, null, null, null);

    /** How many entries are kept that committed something. */
    public static final int KEPT_RUNS = 40;

    /** How many are kept that did not. They are counted apart, so that failures never push out real runs. */
    public static final int KEPT_FAILURES = 10;

    /** The entries followed by one more, within the bounds. A repeated failure is counted, and an idle run left out. */
    public static List<RunEntry> append(List<RunEntry> entries, RunEntry next) {
        if (next.result() == RunEntry.Result.IDLE) {
            return entries;
        }
        List<RunEntry> all = new ArrayList<>(entries);
        int last = all.size() - 1;
        if (last >= 0 && next.repeats(all.get(last))) {
            all.set(last, next.countedWith(all.get(last)));
        } else {
            all.add(next);
        }
        return bounded(all);
    }

    /** Without the oldest of those that are too many. */
    public static List<RunEntry> bounded(List<RunEntry> oldestFirst) {
        List<RunEntry> all = new ArrayList<>(oldestFirst);
        Stream.concat(
                        surplus(all.stream().filter(RunLog::isRealRun).toList(), KEPT_RUNS),
                        surplus(all.stream().filter(entry -> !isRealRun(entry)).toList(), KEPT_FAILURES))
                .forEach(all::remove);
        return List.copyOf(all);
    }

    private static boolean isRealRun(RunEntry entry) {
        return entry.result().good() || entry.lastRun() > 0;
    }

    private static Stream<RunEntry> surplus(List<RunEntry> oldestFirst, int kept) {
        return oldestFirst.stream().limit(Math.max(0, oldestFirst.size() - kept));
    }
}
