package dev.recordferry.masking;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The newest run in the bucket, as far as masks go.
 *
 * @param guarded whether the exporter had masks then, or ever before
 * @param sameSource whether it was taken from this database, so that columns have the same numbers
 * @param departed tables that only older runs hold
 */
public record LastRun(
        Catalog catalog,
        Map<TableName, List<AppliedMask>> masks,
        boolean guarded,
        boolean sameSource,
        List<TableName> departed) {
    public List<AppliedMask> masksOf(TableName table) {
        return masks.getOrDefault(table, List.of());
    }

    /** Whether it had this very column, and not just another of that name. */
    boolean had(Optional<Table> earlier, Column column) {
        return earlier.flatMap(table -> table.column(column.name()))
                .filter(old -> !sameSource || old.number() == column.number())
                .isPresent();
    }

    /** Whether it, or a run before it, had a table that is not among these. */
    boolean hadOthersThan(Set<TableName> tables) {
        return !departed.isEmpty()
                || !catalog.tables().stream().map(Table::name).allMatch(tables::contains);
    }
}
