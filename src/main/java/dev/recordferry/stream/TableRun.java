package dev.recordferry.stream;

import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedMask;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's files in a run, and its state after that run.
 *
 * @param masks the rules that were applied to its values
 * @param logMark a fingerprint by which log capture detects, in the next run, changes that left no row event
 * @param minRows how many rows the source's table has: exactly after a scan, and at least under log capture. Null if
 *     some are not exported that other rows may refer to. Of a subsetted table, only the travelling rows count.
 * @param cutInSubset true if the run has a subset and the table a {@code where}, which may cut needed rows; else null
 */
public record TableRun(
        TableName table,
        Mode mode,
        List<DataFile> files,
        TableState state,
        List<AppliedMask> masks,
        @Nullable String logMark,
        @Nullable Long minRows,
        @Nullable Boolean cutInSubset) {
    /** How the upserts relate to the table's content. */
    public enum Mode {
        /** They are the rows that changed since the run before. */
        CHANGES,
        /** They are all its rows, because it is new or its columns changed. Deletes are named as usual. */
        RESEND,
        /** They are all its rows, and any other row of a target must be deleted. */
        REPLACE
    }

    /** What a run has for one table that changed. */
    public record Change(TableName table, Mode mode, List<DataFile> files) {}

    /** Whether the run has anything for a target to do. */
    boolean changed() {
        return mode != Mode.CHANGES || !files.isEmpty();
    }
}
