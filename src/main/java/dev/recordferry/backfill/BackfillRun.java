package dev.recordferry.backfill;

import static java.util.Objects.requireNonNull;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.backfill.cursor.KeysetScan;
import dev.recordferry.backfill.cursor.StreamingCursor;
import dev.recordferry.backfill.cursor.Throttle;
import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.Dialect;
import dev.recordferry.backfill.sql.StateTable;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.Exchange;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** One run of a task. It takes the lock, finds the place, and has the route go through one cursor after another. */
public final class BackfillRun {
    /** The route, run once: for one cursor. */
    public interface Route {
        void send(Consumer<Throwable> onError);
    }

    private final BackfillTask task;
    private final @Nullable RowProcessor processor;
    private final String database;
    private final boolean allowNonTransactional;
    private final Report report;
    private final Throttle pace = new Throttle();
    private final StreamingCursor cursor = new StreamingCursor();
    private final Steps steps = new Steps();
    private volatile @Nullable BackfillConnections open;

    /**
     * @param processor in place of the class that the task names
     * @param database for messages, such as {@code the database shop}
     */
    public BackfillRun(
            BackfillTask task,
            @Nullable RowProcessor processor,
            String database,
            boolean allowNonTransactional,
            Report report) {
        this.task = task;
        this.processor = processor;
        this.database = database;
        this.allowNonTransactional = allowNonTransactional;
        this.report = report;
    }

    /** What {@code routes/backfill.yaml} refers to, for the name that it is given. */
    public Map<String, Object> beans(String name) {
        return Map.of(name, steps, "reader-" + name, cursor.dataSource(), "cursor-" + name, cursor);
    }

    /** Tries the task's SQL on the database as far as that is possible without reading or writing a row. */
    public void check(DataSource source) {
        try (BackfillConnections session = new BackfillConnections(source, database)) {
            ResolvedTask.check(session, task, processor, false, allowNonTransactional)
                    .pause()
                    .holds();
        }
    }

    public BackfillResult run(DataSource source, BackfillOptions options, Route route) {
        try (BackfillConnections session = new BackfillConnections(source, database)) {
            open = session;
            ResolvedTask job = ResolvedTask.check(session, task, processor, options.dryRun(), allowNonTransactional);
            StateTable state = new StateTable(session, task.name());
            boolean stored = !options.dryRun() && claim(session, state);
            Optional<StateTable.Saved> saved =
                    stored || options.dryRun() ? resumable(state, options.start()) : Optional.empty();
            KeysetPosition place = saved.map(StateTable.Saved::place)
                    .map(KeysetPosition::parse)
                    .orElse(null);
            long before = saved.map(StateTable.Saved::done).orElse(0L);
            if (place != null) {
                report.line("Going on after " + place.show(job.key()) + ", with " + Wording.count(before, "row")
                        + " done.");
            }
            if (stored) {
                state.begin(
                        task, place, before, saved.map(StateTable.Saved::total).orElse(0L));
            }
            KeysetScan walk = new KeysetScan(task, job, state, cursor, pace, report, options, place, before);
            steps.walk = walk;
            try {
                return walk.through(route);
            } catch (RuntimeException | Error e) {
                throw ended(e, walk, state);
            }
        } finally {
            open = null;
        }
    }

    /** Takes the task's lock. Returns whether its state can be stored. */
    private boolean claim(BackfillConnections session, StateTable state) {
        Optional<String> trouble = state.prepare();
        if (trouble.isPresent() && (!task.key().isEmpty() || session.dialect() == Dialect.H2)) {
            throw new FerryException(
                    "Cannot use the table " + StateTable.NAME + ", which this task needs. " + trouble.get());
        }
        trouble.ifPresent(why -> report.line(
                "Cannot use the table " + StateTable.NAME + ", so `backfill --list` will not show this run. " + why));
        session.lock(state.task(), pace);
        return trouble.isEmpty();
    }

    private Optional<StateTable.Saved> resumable(StateTable state, BackfillOptions.Start start) {
        Optional<StateTable.Saved> saved =
                state.read().filter(found -> found.place() != null && start != BackfillOptions.Start.RESTART);
        if (saved.isPresent() && !saved.get().definition().equals(StateTable.definition(task))) {
            boolean sameKey = saved.get().key().equals(StateTable.key(task));
            if (!sameKey || start != BackfillOptions.Start.RESUME) {
                throw new SettingsException("The task" + (sameKey ? "" : "'s key") + " has changed since it handled "
                        + Wording.count(saved.get().done(), "row") + ". Nothing was changed. "
                        + (sameKey ? "Go on from its saved place with --resume, or begin" : "Begin")
                        + " again at the first row with --restart.");
            }
        }
        return saved;
    }

    private FerryException ended(Throwable failure, KeysetScan walk, StateTable state) {
        FatalError.report(failure);
        String done = Wording.count(walk.committed(), "row");
        if (pace.stopped()) {
            state.abandon(null);
            return new FerryException(
                    "It was told to stop, with " + done + " committed. Run it again to do the rest.", failure);
        }
        FerryException explained = FerryException.explain(failure);
        SQLException refusal = ExceptionUtils.throwableOfType(failure, SQLException.class);
        String message = explained instanceof FerryException.Unexpected && refusal != null
                ? "Cannot read the selection, or run a step's SQL: " + BackfillConnections.said(refusal) + "."
                : String.valueOf(explained.getMessage());
        state.abandon(message);
        return walk.committed() == 0 && message.equals(explained.getMessage())
                ? explained
                : new FerryException(
                        message + "\nThis run committed " + done + ". Run it again to do the rest.", failure);
    }

    /** From any thread. The batch that is being written is finished first. */
    public void stop() {
        pace.stop();
        Optional.ofNullable(open).ifPresent(BackfillConnections::cancelReading);
    }

    /** What {@code routes/backfill.yaml} calls. */
    public static final class Steps {
        private volatile @Nullable KeysetScan walk;

        private Steps() {}

        private CursorRun round() {
            return requireNonNull(walk).round();
        }

        public String nextQuery() {
            return round().nextQuery();
        }

        public void holdCursor(Exchange exchange) {
            round().holdCursor(exchange.getMessage().getBody());
            exchange.getMessage().setBody(null);
        }

        public boolean hasBatch() {
            return round().hasBatch();
        }

        public RowBatch nextBatch() {
            return round().nextBatch();
        }

        public void writeAndCommit(Exchange exchange) {
            round().writeAndCommit(exchange.getMessage().getBody());
        }
    }
}
