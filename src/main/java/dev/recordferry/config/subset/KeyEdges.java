package dev.recordferry.config.subset;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SubsetSettings.Descent;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableOutline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The edges that the database's foreign keys give. Their parents may be tables that are not exported. */
final class KeyEdges {
    private final TableLookup lookup;
    private final Function<TableName, Optional<TableOutline>> outlines;
    private final Map<TableName, TableName> tableOfPartition = new HashMap<>();
    private final Map<TableName, List<Constraint>> ancestorKeys = new HashMap<>();

    KeyEdges(TableLookup lookup, Function<TableName, Optional<TableOutline>> outlines) {
        this.lookup = lookup;
        this.outlines = outlines;
        for (Table table : lookup.exported().tables()) {
            table.partitions().forEach(partition -> tableOfPartition.put(partition.name(), table.name()));
        }
    }

    /** An inherited column holds what it holds in the ancestor, although the ancestor's key is not enforced for it. */
    List<Edge> of(Table table) {
        List<Edge> edges = new ArrayList<>(table.foreignKeys().stream()
                .map(key -> edge(table, key))
                .distinct()
                .toList());
        for (TableName ancestor : lookup.ancestors(table.name())) {
            edges.addAll(ancestorKeys.computeIfAbsent(ancestor, this::foreignKeys).stream()
                    .filter(key -> edges.stream().noneMatch(own -> own.columns().equals(key.columns())))
                    .map(key -> edge(table, key))
                    .toList());
        }
        return edges;
    }

    private List<Constraint> foreignKeys(TableName ancestor) {
        return lookup.exported()
                .table(ancestor)
                .map(Table::foreignKeys)
                .or(() -> outlines.apply(ancestor).map(TableOutline::inheritableKeys))
                .orElse(List.of());
    }

    private Edge edge(Table child, Constraint key) {
        // Without its period, a temporal key refers to every version of the parent, among them those that cover it.
        int size = key.columns().size() - (key.temporal() ? 1 : 0);
        return new Edge(
                child.name(),
                key.columns().subList(0, size),
                parentOf(key),
                key.referencedColumns().subList(0, size),
                null,
                partitionsOf(child, key),
                null,
                Descent.FROM_CHOSEN);
    }

    private TableName parentOf(Constraint key) {
        TableName parent = requireNonNull(key.references());
        return tableOfPartition.getOrDefault(parent, parent);
    }

    /** A key that only some partitions have counts for all, unless another gives the same columns another parent. */
    private List<TableName> partitionsOf(Table table, Constraint key) {
        boolean disputed =
                parentsOf(key.columns(), table.partitions().stream()).anyMatch(parent -> !parent.equals(parentOf(key)));
        if (!disputed || table.constraints().contains(key)) {
            return List.of();
        }
        return table.partitions().stream()
                .filter(partition ->
                        parentsOf(key.columns(), Stream.of(partition)).anyMatch(parentOf(key)::equals))
                .map(Partition::name)
                .toList();
    }

    private Stream<TableName> parentsOf(List<String> columns, Stream<Partition> partitions) {
        return partitions
                .flatMap(partition -> partition.constraints().stream())
                .filter(key -> key.kind() == Constraint.Kind.FOREIGN_KEY
                        && key.columns().equals(columns))
                .map(this::parentOf);
    }
}
