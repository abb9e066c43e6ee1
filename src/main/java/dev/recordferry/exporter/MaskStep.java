package dev.recordferry.exporter;

import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Row;
import java.util.HashSet;
import java.util.List;

/** One slice's way through the step {@code mask}. It vouches for each row, so that no edit of a route can skip the step. */
final class MaskStep {
    private final TableExport table;
    private volatile List<Row> masked = List.of();

    MaskStep(TableExport table) {
        this.table = table;
    }

    void mask(Batch batch) {
        if (table.mask().masksValues()) {
            if (!masked.isEmpty()
                    && !batch.rows().isEmpty()
                    && masked.get(0).equals(batch.rows().get(0))) {
                throw misrouted("passed the step mask twice");
            }
            table.mask(batch);
            masked = List.copyOf(batch.rows());
        }
    }

    /** Rows are equal only to themselves. */
    void requireMasked(Batch batch) {
        if (table.mask().masksValues()
                && !masked.equals(batch.rows())
                && !new HashSet<>(masked).containsAll(batch.rows())) {
            throw misrouted("did not pass the step mask");
        }
    }

    private FerryException misrouted(String how) {
        return new FerryException("Rows of " + table.table().name() + " " + how
                + ". Nothing was published. In routes/export.yaml it must come once, right before keepChanged.");
    }
}
