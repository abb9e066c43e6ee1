package dev.recordferry.api;

import dev.recordferry.model.Key;

/** Is asked before an importer deletes a row, also when it replaces a table and under {@code --resync}. */
public interface DeleteFilter {
    /**
     * An exception fails the import. For a table that has no key it is asked once, with an empty key, whether the table
     * may be replaced; if not, the table stays as it is.
     *
     * @param table as settings name it: {@code orders} or {@code billing.invoice}
     * @return false to keep the row
     */
    boolean shouldDelete(String table, Key key);

    /** Whether the importer of this name should use this filter. */
    default boolean deletesFor(String importer) {
        return true;
    }
}
