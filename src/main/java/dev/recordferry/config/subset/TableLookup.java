package dev.recordferry.config.subset;

import dev.recordferry.config.PerTable;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TableNameSuggestion;
import dev.recordferry.config.TablePattern;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the exported tables that settings name, and collects the mistakes in those settings. */
final class TableLookup {
    private final List<TableListing> all;
    private final Catalog exported;
    private final Set<TableName> framework;
    private final Map<TableName, List<TableName>> ancestors = new HashMap<>();
    private final Set<String> mistakes = new LinkedHashSet<>();

    TableLookup(List<TableListing> all, Catalog exported, Set<TableName> framework) {
        this.all = all;
        this.exported = exported;
        this.framework = framework;
        all.forEach(table -> ancestors.put(table.name(), table.ancestors()));
    }

    Catalog exported() {
        return exported;
    }

    /** The line that applies to each exported table. A line that names no table of the source is a mistake. */
    <V> Map<Table, PerTable.Entry<V>> resolve(PerTable<V> setting) {
        Map<Table, PerTable.Entry<V>> found = new LinkedHashMap<>();
        setting.unmatched(all).forEach(line -> unknownTable(line.key(), line.tables()));
        Map<TableName, PerTable.Entry<V>> lines = setting.resolve(all, framework);
        for (Table table : exported.tables()) {
            PerTable.Entry<V> line = lines.get(table.name());
            if (line != null) {
                found.put(table, line);
            }
        }
        return found;
    }

    /** The source's tables of this name, exported or not. */
    Set<TableName> named(TablePattern pattern) {
        return pattern.select(all.stream().map(TableListing::name).toList());
    }

    /** The line that applies to a table, exported or not. */
    <V> Optional<PerTable.Entry<V>> lineOf(TableName table, PerTable<V> setting) {
        return Optional.ofNullable(setting.resolve(all, framework).get(table));
    }

    /** The tables that it inherits from, exported or not, nearest first. */
    List<TableName> ancestors(TableName table) {
        return ancestors.getOrDefault(table, List.of());
    }

    /** The table of this name or with this partition, and then its ancestors. */
    List<TableName> lineage(TableName name) {
        return all.stream()
                .filter(table -> table.name().equals(name) || table.partitions().contains(name))
                .findFirst()
                .map(TableListing::lineage)
                .orElse(List.of(name));
    }

    /** Whether it names some tables, but none that is exported. */
    boolean excluded(TablePattern pattern) {
        Set<TableName> named = pattern.selectWithDescendants(all);
        return !named.isEmpty()
                && named.stream().allMatch(name -> exported.table(name).isEmpty());
    }

    /** The exported ones among a table and those that inherit from it. */
    List<Table> withHeirs(TableName name) {
        return all.stream()
                .filter(table -> table.lineage().contains(name))
                .flatMap(table -> exported.table(table.name()).stream())
                .toList();
    }

    void unknownTable(String key, TablePattern pattern) {
        String why = all.stream()
                .filter(table -> !pattern.select(table.partitions()).isEmpty())
                .findFirst()
                .map(table -> "which is a partition. Name its table, " + table.name() + ".")
                .orElseGet(() ->
                        "but the source has no such table." + TableNameSuggestion.suggestion(pattern.text(), all));
        mistake(key + " names " + pattern + ", " + why);
    }

    void mistake(String sentences) {
        mistakes.add(sentences);
    }

    void requireNoMistakes() {
        if (!mistakes.isEmpty()) {
            throw new SettingsException(String.join("\n", mistakes), "");
        }
    }
}
