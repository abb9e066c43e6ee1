package dev.recordferry.config;

import dev.recordferry.model.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a backfill does, and how fast.
 *
 * @param execute empty if there is a processor
 * @param processor the name of a class
 * @param key empty if no position is saved
 * @param maxRowsPerSecond 0 for no limit
 * @param retries how often a batch is retried after a deadlock or a lock timeout
 */
public record BackfillTask(
        String name,
        String select,
        List<String> execute,
        @Nullable String processor,
        List<String> key,
        int batchSize,
        int cursorThreshold,
        int maxRowsPerSecond,
        @Nullable String pauseWhile,
        int retries) {
    public static final int BATCH_SIZE = 1000;
    public static final int CURSOR_THRESHOLD = 100_000;
    public static final int RETRIES = 20;

    public BackfillTask {
        String lead = "The backfill " + name;
        if (!name.matches("[A-Za-z0-9_-]{1,64}")) {
            throw new SettingsException(
                    Problem.of(lead + " needs another name: 1 to 64 letters (a to z), digits, - and _"));
        }
        if (select.isBlank()) {
            throw new SettingsException(lead + " has no select", "Give it a query for the rows to work on.");
        }
        if (execute.isEmpty() == (processor == null)) {
            throw new SettingsException(Problem.of(
                    lead + " needs either execute or processor, and has " + (processor == null ? "neither" : "both")));
        }
        if (batchSize < 1 || cursorThreshold < 1 || maxRowsPerSecond < 0 || retries < 0) {
            throw new SettingsException(Problem.of(lead + " needs a batchSize and a cursorThreshold of at least 1,"
                    + " and no negative maxRowsPerSecond or retries"));
        }
    }
}
