package dev.recordferry.backfill;

import dev.recordferry.model.Report;
import dev.recordferry.model.Words;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Shows a first batch, writes it, and rolls it back. */
record DryRun(Job job, BatchWriter writer, Report report) {
    private static final int SHOWN = 10;

    /** @param after the place that the batch follows */
    BackfillResult tryOut(RowBatch batch, List<Field> key, @Nullable Place after) {
        List<Map<String, Object>> rows = batch.rows();
        rows.stream()
                .limit(SHOWN)
                .forEach(row -> report.line("  " + Field.show(job.selection().fields(), row)));
        if (rows.size() > SHOWN) {
            report.line("  and " + Words.number(rows.size() - SHOWN) + " more");
        }
        AtomicLong matching = new AtomicLong();
        Place last = batch.last();
        OptionalLong changed = writer.write(rows, () -> {
            if (job.session().dialect() == Dialect.POSTGRES) {
                job.session().writer().run("SET CONSTRAINTS ALL IMMEDIATE");
            }
            if (last != null) {
                matching.set(job.selection().matching(key, after, last));
            }
            job.session().writer().rollback();
        });
        return new BackfillResult(
                rows.size(),
                matching.get(),
                "Dry run: a first batch of " + Words.count(rows.size(), "row")
                        + (changed.isPresent() ? " made " + Words.count(changed.getAsLong(), "change") : " was handled")
                        + (last == null
                                ? ""
                                : ", after which " + Words.number(matching.get()) + " of them still matched")
                        + ". It was rolled back, and nothing was stored.");
    }
}
