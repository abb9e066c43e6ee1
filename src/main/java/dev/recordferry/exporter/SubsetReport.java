package dev.recordferry.exporter;

import dev.recordferry.config.subset.Role;
import dev.recordferry.config.subset.SubsetCounts;
import dev.recordferry.config.subset.SubsetCounts.Brought;
import dev.recordferry.config.subset.SubsetCounts.TableCount;
import dev.recordferry.config.subset.SubsetGraph;
import dev.recordferry.database.Sampler;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.ExportSelection;
import dev.recordferry.exporter.plan.SnapshotProbe;
import dev.recordferry.masking.policy.SourceProbe;
import dev.recordferry.masking.suggest.ReferenceSuggestions;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Says how large a subset is and why, and which references it may have missed. Without a subset it says nothing. */
record SubsetReport(ExportContext context, ExportSelection selection, SubsetCounts counts, SourceProbe probe) {
    /** It queries the snapshot, so no reader may be open. */
    static SubsetReport of(ExportContext context, ExportSelection selection, SubsetCounts counts, Snapshot snapshot) {
        return new SubsetReport(context, selection, counts, new SnapshotProbe(snapshot, selection.where()));
    }

    /** For {@code check} and a dry run. */
    List<String> inFull() {
        SubsetGraph graph = selection.subset();
        if (!graph.active()) {
            return List.of();
        }
        List<Table> tables = selection.catalog().tables().stream()
                .map(Table::name)
                .filter(name ->
                        !VirtualTables.isVirtual(name) && !selection.framework().contains(name))
                .map(name -> selection.masks().of(name).original())
                .toList();
        Map<TableName, String> texts = new HashMap<>();
        tables.stream()
                .filter(table -> !graph.subsetted(table.name()))
                .forEach(table -> texts.put(table.name(), whole(table)));
        counts.tables().forEach((table, count) -> texts.put(table, describe(table, count)));
        List<String> lines = new ArrayList<>();
        lines.add("The subset has " + Wording.count(counts.rows(), "row") + " in "
                + Wording.count(counts.tables().size(), "table") + ":");
        lines.addAll(Wording.byTable(texts));
        lines.addAll(warnings());
        lines.addAll(suggestions(tables));
        return lines;
    }

    /** About each table of which most rows travel only because tables that travel whole refer to them. */
    List<String> warnings() {
        return new TreeMap<>(counts.tables())
                .entrySet().stream()
                        .flatMap(table -> pulledIn(table.getKey(), table.getValue()).stream())
                        .toList();
    }

    private Optional<String> pulledIn(TableName table, TableCount count) {
        List<Brought> byWholeTables = count.brought().stream()
                .filter(one ->
                        one.needed() && !selection.subset().subsetted(one.edge().child()))
                .toList();
        long pulled = byWholeTables.stream().mapToLong(Brought::rows).sum();
        if (2 * pulled <= count.rows() || 2 * pulled <= total(table, count)) {
            return Optional.empty();
        }
        return byWholeTables.stream()
                .max(Comparator.comparingLong(Brought::rows))
                .map(most -> {
                    TableName whole = most.edge().child();
                    return whole + " is copied whole, and pulls in most of " + table + ": "
                            + Wording.count(most.rows(), "row") + " by " + most.edge() + ". To send fewer, set tables."
                            + whole
                            + ".subset=needed.";
                });
    }

    private String whole(Table table) {
        return "copied whole: " + rows(probe.estimatedRows(table))
                + (selection.where().containsKey(table.name()) ? ", within its `where`" : "");
    }

    private String describe(TableName table, TableCount count) {
        boolean root = selection.subset().role(table) == Role.ROOT;
        Stream<String> own = root ? Stream.of(Wording.number(count.own()) + " chosen by its subset") : Stream.empty();
        Stream<String> key = count.largest().stream()
                .map(most ->
                        Wording.number(most.rows()) + (most.needed() ? " needed by " : " chosen by ") + most.edge());
        Stream<String> excluded = Stream.ofNullable(
                        selection.subset().behindExcluded().get(table))
                .map(edge -> "none chosen by " + edge + ", which is below a root but not exported");
        String causes = String.join(
                ", ", Stream.of(own, key, excluded).flatMap(part -> part).toList());
        return Wording.number(count.rows()) + " of " + rows(total(table, count))
                + (causes.isEmpty() ? "" : ": " + causes);
    }

    /** The server's estimate may be far off for a small or new table, so such a table is counted. */
    private long total(TableName table, TableCount count) {
        return Math.max(
                count.rows(), probe.estimatedRows(selection.masks().of(table).original()));
    }

    private static String rows(long total) {
        return (total < Sampler.SMALL_TABLE ? "" : "about ") + Wording.count(total, "row");
    }

    /** Each indented line can be pasted into the settings. */
    private List<String> suggestions(List<Table> tables) {
        String prefix = "  " + context.settings().pipeline().key() + ".";
        List<String> lines = new ArrayList<>();
        new ReferenceSuggestions(tables, selection.subset(), probe).lines().forEach(line -> lines.add(prefix + line));
        if (!lines.isEmpty()) {
            lines.add(
                    0,
                    "These columns look like references that the database does not know. Review these lines and add them:");
        }
        return lines;
    }
}
