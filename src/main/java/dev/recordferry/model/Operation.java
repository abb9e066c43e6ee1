package dev.recordferry.model;

/** What the rows of a batch or of a file mean. */
public enum Operation {
    /** Whole rows that are new or changed. */
    UPSERT,
    /** Keys of rows that are gone. */
    DELETE,
    /** Whole rows that did not change, which only a full run carries. */
    UNCHANGED;

    public Layout layout(Table table) {
        return this == DELETE ? Layout.ofKeys(table) : Layout.ofRows(table);
    }
}
