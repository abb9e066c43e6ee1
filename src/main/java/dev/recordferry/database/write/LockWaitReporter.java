package dev.recordferry.database.write;

import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Reports when a statement on the target waits for a row or a table that the target's application has locked. */
public final class LockWaitReporter implements AutoCloseable {
    /** Most imports end sooner, and so never run the query. */
    private static final int FIRST_POLL_SECONDS = 2;

    private static final int PERIOD_SECONDS = 5;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(BasicThreadFactory.builder()
                    .namingPattern("lock-watch")
                    .daemon(true)
                    .build());
    private final String database;
    private final Supplier<Optional<List<LockHolder>>> blockers;
    private final Report report;
    private Optional<List<LockHolder>> reported = Optional.empty();

    /**
     * Starts polling.
     *
     * @param blockers absent unless a statement is waiting; an empty list if the server does not show for whom
     */
    public LockWaitReporter(String database, Supplier<Optional<List<LockHolder>>> blockers, Report report) {
        this.database = database;
        this.blockers = blockers;
        this.report = report;
        Future<?> unused =
                timer.scheduleWithFixedDelay(this::poll, FIRST_POLL_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    private void poll() {
        try {
            Optional<List<LockHolder>> now = blockers.get();
            if (now.isPresent() && !now.equals(reported) && !timer.isShutdown()) {
                report.waiting(LockHolder.waitingFor("another session's lock on a row or table", database, now.get()));
            } else if (now.isEmpty() && reported.isPresent()) {
                report.resumed();
            }
            reported = now;
        } catch (FerryException e) {
            report.detail("Cannot look for lock waits. " + e.getMessage());
        }
    }

    /** Does not interrupt a query, which would close an embedded H2 database. */
    @Override
    public void close() {
        timer.shutdown();
    }
}
