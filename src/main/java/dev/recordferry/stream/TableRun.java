package dev.recordferry.stream;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one run holds for one table, and the table's state after it.
 *
 * @param masks the rules that its values went through
 * @param logMark what the source's log needs in order to vouch for the table in the next run
 */
public record TableRun(
        TableName table,
        Mode mode,
        List<DataFile> files,
        TableState state,
        List<AppliedMask> masks,
        @Nullable String logMark) {
    /** How the upserts relate to the table's content. */
    public enum Mode {
        /** They are the rows that changed since the run before. */
        CHANGES,
        /** They are all its rows, because it is new or its columns changed. Deletes are named as usual. */
        RESEND,
        /** They are all its rows, and whatever else a target holds is to go. */
        REPLACE
    }
}
