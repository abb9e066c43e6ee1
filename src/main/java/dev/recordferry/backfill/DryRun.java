package dev.recordferry.backfill;

import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.database.backfill.SelectedColumn;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Shows a first batch, writes it, and rolls it back. */
record DryRun(ResolvedTask resolved, BatchWriter writer, Report report) {
    private static final int SHOWN = 10;

    /** @param after the position before the batch */
    BackfillResult run(RowBatch batch, List<SelectedColumn> key, @Nullable KeysetPosition after) {
        List<Map<String, Object>> rows = batch.rows();
        rows.stream()
                .limit(SHOWN)
                .forEach(row -> report.line(
                        "  " + SelectedColumn.show(resolved.selection().columns(), row)));
        if (rows.size() > SHOWN) {
            report.line("  and " + Wording.number(rows.size() - SHOWN) + " more");
        }
        AtomicLong matching = new AtomicLong();
        KeysetPosition last = batch.last();
        OptionalLong changed = writer.write(rows, () -> {
            resolved.connections().dialect().checkDeferredConstraints();
            if (last != null) {
                matching.set(resolved.selection().matching(key, after, last));
            }
            resolved.connections().writer().rollback();
        });
        return new BackfillResult(
                rows.size(),
                matching.get(),
                "Dry run: a first batch of " + Wording.count(rows.size(), "row")
                        + (changed.isPresent()
                                ? " made " + Wording.count(changed.getAsLong(), "change")
                                : " was handled")
                        + (last == null
                                ? ""
                                : ", after which " + Wording.number(matching.get()) + " of them still matched")
                        + ". It was rolled back, and nothing was stored.");
    }
}
