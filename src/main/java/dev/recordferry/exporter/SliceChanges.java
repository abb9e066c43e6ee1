package dev.recordferry.exporter;

import dev.recordferry.model.Batch;
import java.util.Iterator;

/**
 * Rows and keys of one slice that are to be sent.
 *
 * @param last whether the slice has no more, so that its files end after these
 */
public record SliceChanges(SliceExport slice, Iterator<Batch> batches, boolean last) {
    @Override
    public String toString() {
        return "changes in " + slice;
    }
}
