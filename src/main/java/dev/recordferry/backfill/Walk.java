package dev.recordferry.backfill;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.BackfillTask;
import dev.recordferry.model.CrashPoint;
import dev.recordferry.model.Report;
import dev.recordferry.model.Words;
import dev.recordferry.storage.scratch.Scratch;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A run's way through the selection. With a key, its own or a primary key, each cursor begins after the last committed
 * row and ends at the highest key that there was at the start. Without one, a row that was handled cannot be told from
 * one that was not, so the selection is read once and set aside. So is one with a window or a limit.
 */
final class Walk {
    private static final Duration OLDEST_CURSOR = Duration.ofSeconds(10);
    private static final int THROTTLED_CURSOR_SECONDS = 5;
    private static final Duration BETWEEN_ASKING = Duration.ofMillis(500);
    private static final int SHOWN = 10;

    private final BackfillTask task;
    private final Job job;
    private final StateTable state;
    private final Cursor cursor;
    private final Pace pace;
    private final Report report;
    private final BackfillOptions options;
    private final long before;
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    private @Nullable Place place;
    private long done;
    private long dropped;
    private boolean changedAny;
    private @Nullable BackfillResult tried;
    private @Nullable Round round;

    /** One cursor. */
    private static final class Round {
        final Selection.Plan plan;
        final BatchWriter writer;
        final Meter meter;
        final Scratch scratch;
        final Cursor.Opening opening;
        /** 0 if its rows are set aside. */
        final long limit;

        final long askedAt = System.nanoTime();
        long closeAt;
        long batches;
        long takenAt;

        @Nullable
        Pass pass;

        @Nullable
        RowBatch unwritten;

        Round(
                Selection.Plan plan,
                BatchWriter writer,
                Meter meter,
                Scratch scratch,
                Cursor.Opening opening,
                long limit) {
            this.plan = plan;
            this.writer = writer;
            this.meter = meter;
            this.scratch = scratch;
            this.opening = opening;
            this.limit = limit;
        }
    }

    /** @param before how many rows earlier runs handled up to the place */
    Walk(
            BackfillTask task,
            Job job,
            StateTable state,
            Cursor cursor,
            Pace pace,
            Report report,
            BackfillOptions options,
            @Nullable Place place,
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

    long committed() {
        return done;
    }

    BackfillResult through(BackfillRun.Route route) {
        long start = System.nanoTime();
        awaitGoAhead();
        Selection.Plan plan = job.plan(place);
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
        report.line(Words.count(plan.rows(), "row") + " to do"
                + (plan.key().isEmpty()
                        ? ", as they are now: with no key to go by, they are read once into a temporary file."
                        : ", in the order of "
                                + Words.list(
                                        plan.key().stream().map(Field::name).toList()) + "."));
        List<Field> naming = plan.key().isEmpty() ? job.selection().fields().subList(0, 1) : plan.key();
        BatchWriter writer =
                new BatchWriter(job.session(), job.work(), naming, job.rollsBack() ? task.retries() : 0, pace, report);
        try (Scratch scratch = new Scratch();
                Meter meter = new Meter(report, options.bar() && !options.dryRun(), task.name(), plan.rows())) {
            while (!oneCursor(route, plan, writer, meter, scratch) && tried == null) {
                awaitGoAhead();
            }
        }
        if (tried != null) {
            return tried;
        }
        Selection.Left left = job.selection().left(plan);
        state.finish(left.passed());
        return new BackfillResult(done, left.passed(), summary(left, Duration.ofNanos(System.nanoTime() - start)));
    }

    /** Returns whether it was the last. */
    private boolean oneCursor(
            BackfillRun.Route route, Selection.Plan plan, BatchWriter writer, Meter meter, Scratch scratch) {
        long limit = limit(plan);
        Query query = job.selection().rows(plan, place, limit == 0 ? 0 : limit + 1);
        if (!plan.key().isEmpty()) {
            job.session().dialect().preferKeyOrder(job.session().reader());
        }
        int mostRows = options.dryRun() ? (int) Math.min(Integer.MAX_VALUE, limit + 1) : 0;
        try (Cursor.Opening opening =
                new Cursor.Opening(job.session(), job.selection().fields(), query, mostRows)) {
            Round current = new Round(plan, writer, meter, scratch, opening, limit);
            round = current;
            route.send(this::fail);
            if (failure.get() != null) {
                throw ExceptionUtils.asRuntimeException(failure.get());
            }
            if (current.unwritten != null || current.pass == null) {
                throw Pass.edited("ended without writing a batch");
            }
            if (!current.pass.exhausted() && tried == null && (current.batches == 0 || limit == 0)) {
                throw Pass.edited("ended before the rows did");
            }
            return current.pass.exhausted();
        }
    }

    /** How many rows the next cursor is read for; 0 for all. */
    private long limit(Selection.Plan plan) {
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

    private void fail(Throwable error) {
        failure.compareAndSet(null, error);
    }

    /** Keeps a step's failure with the run, whatever the route does with it. */
    private <T> T step(Function<Round, T> work) {
        try {
            if (!Thread.currentThread().equals(thread)) {
                throw Pass.edited("handed a batch to another thread");
            }
            if (failure.get() != null) {
                throw ExceptionUtils.asRuntimeException(failure.get());
            }
            return work.apply(requireNonNull(round));
        } catch (RuntimeException | VirtualMachineError e) {
            fail(e);
            throw e;
        }
    }

    String nextQuery() {
        return step(current -> cursor.expect(current.opening));
    }

    void holdCursor(@Nullable Object body) {
        step(current -> {
            if (!(body instanceof Iterator<?> rows) || current.pass != null) {
                throw Pass.edited("did not hand on the cursor once");
            }
            current.pass = current.limit == 0
                    ? Pass.setAside(current.opening, rows, current.plan.key(), current.scratch, pace)
                    : Pass.live(current.opening, rows, current.plan.key(), current.limit);
            // A query that is slow to answer is not asked again so soon that little else gets done.
            long now = System.nanoTime();
            current.closeAt = now + Math.max(OLDEST_CURSOR.toNanos(), 2 * (now - current.askedAt));
            return current;
        });
    }

    boolean hasBatch() {
        return failure.get() == null
                && step(current -> {
                    pace.check();
                    if (current.unwritten != null) {
                        throw Pass.edited("went on without writing a batch");
                    }
                    if (tried != null || current.pass == null || !current.pass.hasBatch()) {
                        return false;
                    }
                    if (current.limit == 0) {
                        awaitGoAhead();
                        return true;
                    }
                    return current.batches == 0
                            || (System.nanoTime() - current.closeAt < 0
                                    && !job.pause().holds());
                });
    }

    RowBatch nextBatch() {
        return step(current -> {
            if (current.unwritten != null || current.pass == null || !current.pass.hasBatch()) {
                throw Pass.edited("asked for a batch out of turn");
            }
            current.takenAt = System.nanoTime();
            RowBatch batch = current.pass.take(batchSize());
            current.unwritten = batch;
            return batch;
        });
    }

    void writeAndCommit(@Nullable Object body) {
        step(current -> {
            if (!(body instanceof RowBatch batch) || !batch.equals(current.unwritten)) {
                throw Pass.edited("replaced a batch, or passed it twice");
            }
            if (options.dryRun()) {
                tryOut(current, batch);
            } else {
                commit(current, batch);
            }
            current.unwritten = null;
            current.batches++;
            return current;
        });
    }

    private void commit(Round current, RowBatch batch) {
        List<Map<String, Object>> rows = batch.rows();
        OptionalLong changed = current.writer.write(rows, () -> {
            state.advance(job.key().isEmpty() ? null : batch.last(), before + done + batch.selected());
            CrashPoint.BEFORE_COMMIT.pass();
            job.session().writer().commit();
        });
        CrashPoint.AFTER_COMMIT.pass();
        place = batch.last();
        done += batch.selected();
        dropped += batch.selected() - rows.size();
        changedAny |= changed.orElse(1) > 0;
        current.meter.advance(batch.selected());
        if (task.maxRowsPerSecond() > 0) {
            pace.sleep(Duration.ofSeconds(batch.selected())
                    .dividedBy(task.maxRowsPerSecond())
                    .minusNanos(System.nanoTime() - current.takenAt));
        }
    }

    private void tryOut(Round current, RowBatch batch) {
        List<Map<String, Object>> rows = batch.rows();
        rows.stream()
                .limit(SHOWN)
                .forEach(row -> report.line("  " + Field.show(job.selection().fields(), row)));
        if (rows.size() > SHOWN) {
            report.line("  and " + Words.number(rows.size() - SHOWN) + " more");
        }
        AtomicLong matching = new AtomicLong();
        Place last = batch.last();
        OptionalLong changed = current.writer.write(rows, () -> {
            if (job.session().dialect() == Dialect.POSTGRES) {
                job.session().writer().run("SET CONSTRAINTS ALL IMMEDIATE");
            }
            if (last != null) {
                matching.set(job.selection().matching(current.plan.key(), place, last));
            }
            job.session().writer().rollback();
        });
        tried = new BackfillResult(
                rows.size(),
                matching.get(),
                "Dry run: a first batch of " + Words.count(rows.size(), "row")
                        + (changed.isPresent() ? " made " + Words.count(changed.getAsLong(), "change") : " was handled")
                        + (last == null
                                ? ""
                                : ", after which " + Words.number(matching.get()) + " of them still matched")
                        + ". It was rolled back, and nothing was stored.");
    }

    private String summary(Selection.Left left, Duration time) {
        StringJoiner lines = new StringJoiner("\n");
        lines.add("Done: " + Words.count(done, "row") + " in " + Words.duration(time)
                + (dropped > 0 ? ", of which the route left out " + Words.number(dropped) : "") + ".");
        if (!changedAny && done > dropped) {
            lines.add("execute changed no row. Check its WHERE.");
        }
        if (left.passed() > 0) {
            lines.add("The selection still matches " + Words.count(left.passed(), "row")
                    + ", handled already or written meanwhile. "
                    + (job.key().isEmpty()
                            ? "Another run would handle them again."
                            : "Only --restart would handle them again."));
        }
        if (left.newer() > 0) {
            lines.add("Since it began, " + Words.count(left.newer(), "newer row")
                    + " came to match. Run it again for those.");
        }
        return lines.toString();
    }
}
