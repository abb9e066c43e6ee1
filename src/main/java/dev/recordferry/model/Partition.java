package dev.recordferry.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a table. Its rows are exported as the table's.
 *
 * @param parent the table, or the partition above this one
 * @param bound its partition bound, in the engine's SQL
 * @param partitionBy its own partition key, if it has subpartitions
 * @param constraints its own constraints, without those inherited from its parent
 */
public record Partition(
        TableName name,
        TableName parent,
        String bound,
        @Nullable String partitionBy,
        List<Constraint> constraints) {}
