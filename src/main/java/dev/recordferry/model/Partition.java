package dev.recordferry.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a table. Its rows travel as the table's.
 *
 * @param parent the table, or the partition above this one
 * @param bound which rows it takes, in the engine's SQL
 * @param partitionBy how it is divided further, if it is
 * @param constraints those of its own, without the ones that it has from its parent
 */
public record Partition(
        TableName name,
        TableName parent,
        String bound,
        @Nullable String partitionBy,
        List<Constraint> constraints) {}
