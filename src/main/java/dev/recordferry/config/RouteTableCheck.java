package dev.recordferry.config;

import dev.recordferry.model.Batch;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks the table names that routes pass to {@link Batch#rowsOf} and deletesOf: a typo would filter nothing. */
public final class RouteTableCheck {
    /** @param found the names that have passed, since every batch asks again */
    private record Known(List<TableListing> tables, Set<String> found) {}

    private final String missingMessage;
    private final List<TablePattern> excluded;
    private final Map<String, String> placeByName = new ConcurrentSkipListMap<>();
    private volatile @Nullable Known known;
    private volatile Map<TableName, List<TableName>> ancestors = Map.of();

    private RouteTableCheck(String missingMessage, List<TablePattern> excluded) {
        this.missingMessage = missingMessage;
        this.excluded = excluded;
    }

    public static RouteTableCheck ofExporter() {
        return new RouteTableCheck("the source has no such table", List.of());
    }

    /** An importer sees only the tables that are sent, so it accepts any name that the settings exclude. */
    public static RouteTableCheck ofImporter(PipelineSettings importer, Settings settings) {
        List<TablePattern> excluded = new ArrayList<>(importer.types().excluded());
        excluded.addAll(TableSelection.DEFAULT_EXCLUSIONS);
        settings.exporters().values().stream()
                .map(ExporterSettings::pipeline)
                .filter(exporter -> exporter.pathPrefix().equals(importer.pathPrefix()))
                .forEach(exporter -> excluded.addAll(exporter.types().excluded()));
        return new RouteTableCheck("the exporter sends no such table", excluded);
    }

    /** Registers a name that appears literally in a route file. */
    public void expect(String name, String place) {
        placeByName.putIfAbsent(name, place);
    }

    /** Takes the tables of a run, excluded ones too, and checks the names in the route files. */
    public void check(List<TableListing> tables) {
        ancestors = tables.stream()
                .collect(Collectors.toMap(TableListing::name, TableListing::ancestors, (first, same) -> first));
        known = new Known(tables, ConcurrentHashMap.newKeySet());
        placeByName.forEach((name, place) -> require(name, "A step in " + place));
    }

    /** The tables that this one inherits from, whose filters apply to it too. */
    public List<TableName> ancestors(TableName table) {
        return ancestors.getOrDefault(table, List.of());
    }

    /** Checks a name that a step asks a batch for. */
    public void require(String name) {
        require(name, "A step of a route");
    }

    private void require(String name, String who) {
        Known now = known;
        if (now == null || now.found().contains(name)) {
            return;
        }
        if (now.tables().stream().noneMatch(table -> Batch.names(name, table.name())) && !isExcluded(name)) {
            String but = who + " names the table " + name + " in rowsOf or deletesOf, but ";
            String remedy = TableNameSuggestion.suggestion(name, now.tables())
                    + " For a table that may be absent, use optionalRowsOf or optionalDeletesOf.";
            throw partitioned(name, now.tables())
                    .map(table -> new SettingsException(
                            but + "that is a partition", "Its rows are exported as part of " + table + ": name that."))
                    .orElseGet(() -> new SettingsException(but + missingMessage, remedy.strip()));
        }
        now.found().add(name);
    }

    private boolean isExcluded(String name) {
        String unqualified = name.substring(name.lastIndexOf('.') + 1);
        return excluded.stream()
                .anyMatch(pattern -> pattern.matchesText(name)
                        || pattern.matchesText(unqualified)
                        || (!pattern.glob() && new TablePattern("*." + name).matchesText(pattern.text())));
    }

    private static Optional<TableName> partitioned(String name, List<TableListing> tables) {
        return tables.stream()
                .filter(table -> table.partitions().stream().anyMatch(partition -> Batch.names(name, partition)))
                .map(TableListing::name)
                .findFirst();
    }
}
