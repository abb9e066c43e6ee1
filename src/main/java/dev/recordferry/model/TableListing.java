package dev.recordferry.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * As much of a table as is needed to choose it and to find its settings.
 *
 * @param ancestors the tables that it inherits from, nearest first. It takes their rules.
 */
public record TableListing(TableName name, List<TableName> ancestors, List<TableName> partitions) {
    public static TableListing of(TableName name) {
        return new TableListing(name, List.of(), List.of());
    }

    /** The table and then its ancestors. */
    public List<TableName> lineage() {
        return Stream.concat(Stream.of(name), ancestors.stream()).toList();
    }
}
