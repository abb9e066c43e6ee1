package dev.recordferry.model.catalog;

import dev.recordferry.model.Constraint;
import dev.recordferry.model.TableName;
import java.util.List;

/**
 * What a subset must know of a table that is not exported.
 *
 * @param parents the tables or partitions that its foreign keys refer to, and those of its partitions
 * @param inheritableKeys its foreign keys, if other tables can inherit from it
 */
public record TableOutline(List<String> columns, List<TableName> parents, List<Constraint> inheritableKeys) {
    public TableOutline(List<String> columns, List<TableName> parents) {
        this(columns, parents, List.of());
    }
}
