package dev.recordferry.model.catalog;

import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;

/** A list of tables with a hash index on their names. */
final class IndexedTables extends AbstractList<Table> implements RandomAccess {
    private final List<Table> tables;
    private final Map<TableName, Table> byName = new HashMap<>();

    IndexedTables(List<Table> tables) {
        this.tables = List.copyOf(tables);
        tables.forEach(table -> byName.putIfAbsent(table.name(), table));
    }

    Optional<Table> named(TableName name) {
        return Optional.ofNullable(byName.get(name));
    }

    @Override
    public Table get(int index) {
        return tables.get(index);
    }

    @Override
    public int size() {
        return tables.size();
    }
}
