package dev.recordferry.api;

import dev.recordferry.model.Row;

/**
 * Is asked before an importer writes a row. An importer calls it from one thread at a time, in no particular order.
 */
public interface SaveFilter {
    /**
     * May change the row, and look at the target's own version of it with {@link Row#current}. An exception fails the
     * import.
     *
     * @return false to leave the target as it is for this row
     */
    boolean shouldSave(Row row);

    /** Whether the importer of this name should use this filter. */
    default boolean savesFor(String importer) {
        return true;
    }
}
