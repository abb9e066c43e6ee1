package dev.recordferry.model;

/** What the rows of a batch or of a file mean. */
public enum Operation {
    /** Full rows that are new or changed. */
    UPSERT,
    /** Keys of deleted rows. */
    DELETE,
    /** Full rows that did not change. Only a full run has them. */
    UNCHANGED;

    public Layout layout(Table table) {
        return this == DELETE ? Layout.ofKeys(table) : Layout.ofRows(table);
    }
}
