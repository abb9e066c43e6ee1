package dev.recordferry.backfill.cursor;

import static java.util.Objects.requireNonNull;

import dev.recordferry.backfill.BackfillOptions;
import dev.recordferry.backfill.BackfillResult;
import dev.recordferry.backfill.BackfillRun;
import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.backfill.BatchWriter;
import dev.recordferry.backfill.CursorRun;
import dev.recordferry.backfill.DryRun;
import dev.recordferry.backfill.ProgressMeter;
import dev.recordferry.backfill.ResolvedTask;
import dev.recordferry.backfill.RowBatch;
import dev.recordferry.backfill.sql.BoundQuery;
import dev.recordferry.backfill.sql.SelectedColumn;
import dev.recordferry.backfill.sql.StateTable;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A run's way through the selection. With a key, its own or a primary key, each cursor begins after the last committed
 * row and ends at the highest key that there was at the start. Without one, a row that was handled cannot be told from
 * one that was not, so the selection is read once and set aside. So is one with a window or a limit.
 */
public final class KeysetScan {
    private static final int THROTTLED_CURSOR_SECONDS = 5;
    private static final Duration BETWEEN_ASKING = Duration.ofMillis(500);

    private final BackfillTask task;
    private final ResolvedTask job;
    private final StateTable state;
    private final StreamingCursor cursor;
    private final Throttle pace;
    private final Report report;
    private final BackfillOptions options;
    private final long before;

    private @Nullable KeysetPosition place;
    private long done;
    private long dropped;
    private boolean changedAny;
    private @Nullable BackfillResult tried;
    private volatile @Nullable CursorRun round;

    /** @param before how many rows earlier runs handled up to the place */
    public KeysetScan(
            BackfillTask task,
            ResolvedTask job,
            StateTable state,
            StreamingCursor cursor,
            Throttle pace,
            Report report,
            BackfillOptions options,
            @Nullable KeysetPosition place,
            long before) {
        this.task = task;
        this.job = job;
        this.state = state;
        this.cursor = cursor;
        this.pace = pace;
        this.report = report;
        this.options = options;
        this.place = place;
        this.before = before;
    }

    /** The cursor that is in the route. */
    public CursorRun round() {
        return requireNonNull(round);
    }

    public long committed() {
        return done;
    }

    public BackfillResult through(BackfillRun.Route route) {
        long start = System.nanoTime();
        awaitGoAhead();
        SelectQuery.Plan plan = job.plan(place);
        state.expect(before + plan.rows());
        if (plan.rows() == 0) {
            state.finish(
                    place == null || options.dryRun()
                            ? 0
                            : job.selection().left(plan).passed());
            return new BackfillResult(
                    0,
                    0,
                    place == null
                            ? "No row matches, so there is nothing to do."
                            : "No row after the saved place matches, so there is nothing to do. --restart begins again at the first row.");
        }
        report.line(Wording.count(plan.rows(), "row") + " to do"
                + (plan.key().isEmpty()
                        ? ", as they are now: with no key to go by, they are read once into a temporary file."
                        : ", in the order of "
                                + Wording.list(plan.key().stream()
                                        .map(SelectedColumn::name)
                                        .toList()) + "."));
        List<SelectedColumn> naming =
                plan.key().isEmpty() ? job.selection().fields().subList(0, 1) : plan.key();
        BatchWriter writer =
                new BatchWriter(job.session(), job.work(), naming, job.rollsBack() ? task.retries() : 0, pace, report);
        try (Scratch scratch = new Scratch();
                ProgressMeter meter =
                        new ProgressMeter(report, options.bar() && !options.dryRun(), task.name(), plan.rows())) {
            while (!oneCursor(route, plan, writer, meter, scratch) && tried == null) {
                awaitGoAhead();
            }
        }
        if (tried != null) {
            return tried;
        }
        SelectQuery.Left left = job.selection().left(plan);
        state.finish(left.passed());
        return new BackfillResult(done, left.passed(), summary(left, Duration.ofNanos(System.nanoTime() - start)));
    }

    /** Returns whether it was the last. */
    private boolean oneCursor(
            BackfillRun.Route route, SelectQuery.Plan plan, BatchWriter writer, ProgressMeter meter, Scratch scratch) {
        long limit = limit(plan);
        BoundQuery query = job.selection().rows(plan, place, limit == 0 ? 0 : limit + 1);
        if (!plan.key().isEmpty()) {
            job.session().dialect().preferKeyOrder(job.session().reader());
        }
        int mostRows = options.dryRun() ? (int) Math.min(Integer.MAX_VALUE, limit + 1) : 0;
        try (StreamingCursor.Opening opening =
                new StreamingCursor.Opening(job.session(), job.selection().fields(), query, mostRows)) {
            CursorRun current = new CursorRun(cursor, opening, batchSize(), pace, new CursorRun.Work() {
                @Override
                public CursorBatches pass(Iterator<?> rows) {
                    return limit == 0
                            ? CursorBatches.setAside(opening, rows, plan.key(), scratch, pace)
                            : CursorBatches.live(opening, rows, plan.key(), limit);
                }

                @Override
                public boolean goesOn(boolean first, boolean old) {
                    if (limit == 0) {
                        awaitGoAhead();
                        return true;
                    }
                    return first || !(options.dryRun() || old || job.pause().holds());
                }

                @Override
                public void write(RowBatch batch, long takenAt) {
                    if (options.dryRun()) {
                        tried = new DryRun(job, writer, report).tryOut(batch, plan.key(), place);
                    } else {
                        commit(batch, writer);
                        meter.advance(batch.selected());
                        throttle(batch, takenAt);
                    }
                }

                @Override
                public boolean mayEndEarly() {
                    return limit > 0;
                }
            });
            round = current;
            return current.through(route);
        }
    }

    /** How many rows the next cursor is read for; 0 for all. */
    private long limit(SelectQuery.Plan plan) {
        if (options.dryRun()) {
            return Math.min(batchSize(), task.cursorThreshold());
        }
        // Rows may be inserted below the end faster than they are handled. Then one last cursor settles what is left.
        if (plan.readOnce() || done >= plan.rows()) {
            return 0;
        }
        return task.maxRowsPerSecond() == 0
                ? task.cursorThreshold()
                : Math.min(task.cursorThreshold(), (long) task.maxRowsPerSecond() * THROTTLED_CURSOR_SECONDS);
    }

    private int batchSize() {
        return task.maxRowsPerSecond() == 0 ? task.batchSize() : Math.min(task.batchSize(), task.maxRowsPerSecond());
    }

    private void awaitGoAhead() {
        pace.check();
        if (!job.pause().holds()) {
            return;
        }
        if (options.dryRun()) {
            report.line("pauseWhile holds, so a real run would wait now.");
            return;
        }
        report.line("Paused while pauseWhile holds.");
        state.enter(BackfillStatus.Phase.PAUSED);
        do {
            pace.sleep(BETWEEN_ASKING);
        } while (job.pause().holds());
        state.enter(BackfillStatus.Phase.RUNNING);
        report.line("Going on.");
    }

    private void commit(RowBatch batch, BatchWriter writer) {
        List<Map<String, Object>> rows = batch.rows();
        OptionalLong changed = writer.write(rows, () -> {
            state.advance(job.key().isEmpty() ? null : batch.last(), before + done + batch.selected());
            CrashPoint.BEFORE_COMMIT.pass();
            job.session().writer().commit();
        });
        CrashPoint.AFTER_COMMIT.pass();
        place = batch.last();
        done += batch.selected();
        dropped += batch.selected() - rows.size();
        changedAny |= changed.orElse(1) > 0;
    }

    private void throttle(RowBatch batch, long takenAt) {
        if (task.maxRowsPerSecond() > 0) {
            pace.sleep(Duration.ofSeconds(batch.selected())
                    .dividedBy(task.maxRowsPerSecond())
                    .minusNanos(System.nanoTime() - takenAt));
        }
    }

    private String summary(SelectQuery.Left left, Duration time) {
        StringJoiner lines = new StringJoiner("\n");
        lines.add("Done: " + Wording.count(done, "row") + " in " + Wording.duration(time)
                + (dropped > 0 ? ", of which the route left out " + Wording.number(dropped) : "") + ".");
        if (!changedAny && done > dropped) {
            lines.add("execute changed no row. Check its WHERE.");
        }
        if (left.passed() > 0) {
            lines.add("The selection still matches " + Wording.count(left.passed(), "row")
                    + ", handled already or written meanwhile. "
                    + (job.key().isEmpty()
                            ? "Another run would handle them again."
                            : "Only --restart would handle them again."));
        }
        if (left.newer() > 0) {
            lines.add("Since it began, " + Wording.count(left.newer(), "newer row")
                    + " came to match. Run it again for those.");
        }
        return lines.toString();
    }
}
