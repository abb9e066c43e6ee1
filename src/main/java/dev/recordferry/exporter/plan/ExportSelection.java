package dev.recordferry.exporter.plan;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.ExclusionCheck;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.PerTable;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TablePattern;
import dev.recordferry.config.TableSelection;
import dev.recordferry.config.subset.SubsetGraph;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.exporter.objects.ObjectSelection;
import dev.recordferry.exporter.objects.VirtualSelection;
import dev.recordferry.masking.Masks;
import dev.recordferry.masking.policy.LastRun;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.FrameworkTable;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that an exporter selects from a snapshot, with its settings applied.
 *
 * @param catalog with the keys from the settings, and without the definitions that the masks withhold
 * @param notes remarks on the selection, for the report
 * @param groups the conditions of the tables' row groups, subsets and declared references
 * @param framework the tables of migration tools, session stores and schedulers
 */
public record ExportSelection(
        Catalog catalog,
        Map<TableName, String> where,
        Masks masks,
        ObjectSelection objects,
        List<String> notes,
        Map<Table, List<PerTable.Entry<String>>> groups,
        Set<TableName> framework,
        SubsetGraph subset) {
    /** With the masks' notices, some of which are known only once the rows have been read. */
    @Override
    public List<String> notes() {
        return Stream.concat(notes.stream(), masks.notices().stream()).toList();
    }

    public TableMask maskOf(TableName table) {
        return VirtualTables.isVirtual(table)
                ? TableMask.none(catalog.table(table).orElseThrow())
                : masks.of(table);
    }

    /** Throws if masks or definitions need a decision, and names both if both do. It may read tables, in other snapshots. */
    public void requireDecided(Database database) {
        List<SettingsException> refusals = new ArrayList<>();
        for (Runnable check : List.<Runnable>of(() -> validateMasks(database), objects()::requireDecided)) {
            try {
                check.run();
            } catch (SettingsException refused) {
                refusals.add(refused);
            }
        }
        if (refusals.size() == 1) {
            throw refusals.get(0);
        } else if (!refusals.isEmpty()) {
            List<Problem> problems =
                    refusals.stream().map(FerryException::problem).toList();
            throw new SettingsException(Problem.all("Both the masks and the definitions need a decision", problems));
        }
    }

    private void validateMasks(Database database) {
        // A path within a column is valid if any row has it, but only exported documents can add new fields.
        boolean documents = Engine.has(catalog.engine(), Engine.Trait.DOCUMENTS);
        try (UnmaskedRows rows = new UnmaskedRows(database, masks.catalog().tables(), documents ? where : Map.of())) {
            masks.requireValid(rows::open);
        }
        validateConditions(database);
    }

    /** Throws unless the server accepts each of the {@link #groups}, which it tries in another snapshot. */
    public void validateConditions(Database database) {
        if (!groups.isEmpty()) {
            try (Snapshot own = database.snapshot(
                    all -> groups.keySet().stream().map(Table::name).collect(toSet()))) {
                groups.forEach(
                        (table, conditions) -> conditions.forEach(condition -> tryCondition(own, table, condition)));
            }
        }
    }

    private static void tryCondition(Snapshot snapshot, Table table, PerTable.Entry<String> condition) {
        try {
            List<Snapshot.Slice> slices = snapshot.slices(table, FrameworkTable.NO_ROWS, List.of(condition.value()));
            slices.get(0).rows().get().forEach(row -> {});
        } catch (FerryException refused) {
            throw new SettingsException(Problem.of(condition.key() + " is not a condition on the rows of "
                            + table.name() + ", so nothing is exported")
                    .details(refused.problem().message())
                    .remedy("Correct that condition."));
        }
    }

    /** Selects a snapshot's tables, and remembers all that the source listed. */
    public static final class Chooser implements Function<List<TableListing>, Set<TableName>> {
        private final ExportContext context;
        private final ExporterSettings settings;
        private List<TableListing> all = List.of();

        public Chooser(ExportContext context) {
            this.context = context;
            this.settings = context.settings();
        }

        @Override
        public Set<TableName> apply(List<TableListing> tables) {
            all = tables;
            TableSelection.Choice choice = settings.pipeline().types().choose(tables);
            String key = settings.pipeline().key();
            List<String> mistakes = new ArrayList<>();
            choice.unknownIncluded()
                    .forEach(pattern -> mistakes.add(key + ".includedTypes names " + pattern + whyNot(pattern)));
            choice.unknownExcluded().stream()
                    .filter(pattern -> partitioned(pattern)
                            .filter(choice.chosen()::contains)
                            .isPresent())
                    .forEach(pattern -> mistakes.add(key + ".excludedTypes names " + pattern + whyNot(pattern)));
            new ExclusionCheck(settings.pipeline().types(), tables, choice)
                    .mistakes()
                    .forEach(mistake -> mistakes.add(key + ".excludedTypes names " + mistake));
            Stream.of(settings.where(), settings.keys())
                    .flatMap(setting -> setting.unmatched(tables).stream())
                    .forEach(entry -> mistakes.add(entry.key() + " names " + entry.tables() + whyNot(entry.tables())));
            if (!mistakes.isEmpty()) {
                throw new SettingsException(String.join("\n", mistakes), "");
            }
            context.routeTables().check(tables);
            return choice.chosen();
        }

        /** The source's tables that the settings leave out. Empty until it has chosen. */
        List<TableName> excluded() {
            TableSelection.Choice choice = settings.pipeline().types().choose(all);
            return all.stream()
                    .map(TableListing::name)
                    .filter(table -> !choice.chosen().contains(table)
                            && !choice.leftByDefault().contains(table))
                    .toList();
        }

        private void requireNoMisspeltWildcard(TableSelection.Choice choice, @Nullable LastRun last) {
            List<String> mistakes = new ExclusionCheck(settings.pipeline().types(), all, choice)
                            .misspeltWildcards(table ->
                                    last == null || last.catalog().table(table).isEmpty())
                            .stream()
                            .map(mistake -> settings.pipeline().key() + ".excludedTypes names " + mistake)
                            .toList();
            if (!mistakes.isEmpty()) {
                throw new SettingsException(String.join("\n", mistakes), "");
            }
        }

        public ExportSelection select(Snapshot snapshot, @Nullable LastRun last) {
            Catalog catalog = snapshot.catalog();
            TableSelection.Choice choice = settings.pipeline().types().choose(all);
            requireNoMisspeltWildcard(choice, last);
            Set<TableName> framework = choice.framework().keySet();
            Map<TableName, PerTable.Entry<List<String>>> keys = settings.keys().resolve(all, framework);
            List<Table> tables = catalog.tables().stream()
                    .map(table -> withKey(table, keys.get(table.name())))
                    .toList();
            Map<TableName, String> where = new HashMap<>();
            settings.where().resolve(all, framework).forEach((table, entry) -> where.put(table, entry.value()));
            List<String> notes = new ArrayList<>();
            choice.defaultsNote().ifPresent(notes::add);
            if (!choice.unknownExcluded().isEmpty()) {
                notes.add("No table matches " + Wording.list(choice.unknownExcluded()) + " in excludedTypes.");
            }
            SubsetGraph subset =
                    SubsetGraph.of(settings.subset(), all, catalog.withTables(tables), framework, snapshot::outline);
            notes.addAll(subset.notes());
            Masks masks =
                    Masks.of(settings, all, catalog.withTables(tables), subset.declared(), last, (table, sampling) -> {
                        try (Snapshot own = context.database().snapshot(listed -> Set.of(table))) {
                            sampling.accept(new SnapshotProbe(own, where));
                        }
                    });

            new FrameworkRows(choice.framework()).restrict(where, catalog, masks.enforced(), notes::add);

            Map<Table, List<PerTable.Entry<String>>> groups = new HashMap<>();
            for (PerTable<String> group : settings.masks().groups().values()) {
                group.resolve(all, framework)
                        .forEach((name, condition) -> catalog.table(name)
                                .ifPresent(table -> groups.computeIfAbsent(table, first -> new ArrayList<>())
                                        .add(condition)));
            }
            subset.conditions()
                    .forEach((name, conditions) -> groups.computeIfAbsent(
                                    catalog.table(name).orElseThrow(), first -> new ArrayList<>())
                            .addAll(conditions));
            for (Table table : tables) {
                List<String> leftOut = masks.of(table.name()).omittedConstraints();
                if (!leftOut.isEmpty()) {
                    notes.add("The definition of " + table.name() + " leaves without " + Wording.list(leftOut)
                            + ", which may quote or presume unmasked values.");
                }
            }
            ObjectSelection objects = new ObjectSelection(
                    settings,
                    all,
                    snapshot,
                    masks,
                    last == null ? null : last.catalog(),
                    new VirtualSelection(
                            snapshot,
                            where,
                            subset::subsetted,
                            settings.pipeline().types(),
                            takesEverything(choice) && !subset.active(),
                            !context.routes().get().isEmpty()));
            notes.addAll(objects.notes());
            return new ExportSelection(objects.catalog(), where, masks, objects, notes, groups, framework, subset);
        }

        private boolean takesEverything(TableSelection.Choice choice) {
            return settings.where().resolve(all, choice.framework().keySet()).isEmpty()
                    && choice.chosen().size() + choice.leftByDefault().size() == all.size();
        }

        private static Table withKey(Table table, PerTable.@Nullable Entry<List<String>> key) {
            if (key == null) {
                return table;
            }
            return table.withKey(key.value().stream()
                    .map(name -> table.columnIgnoringCase(name)
                            .orElseThrow(() -> new SettingsException(
                                    key.key() + " names the column " + name + ", but " + table.name() + " has only "
                                            + Wording.list(table.columnNames()),
                                    ""))
                            .name())
                    .distinct()
                    .toList());
        }

        private String whyNot(TablePattern pattern) {
            List<TableName> names = all.stream().map(TableListing::name).toList();
            return partitioned(pattern)
                    .map(table -> ", which is a partition. It is exported as part of " + table
                            + ": name that, and use tables." + table + ".where to leave rows out.")
                    .orElse(", but the source has no such table. It has "
                            + (names.isEmpty() ? "none" : Wording.list(names)) + ".");
        }

        private Optional<TableName> partitioned(TablePattern pattern) {
            return all.stream()
                    .filter(table -> !pattern.select(table.partitions()).isEmpty())
                    .map(TableListing::name)
                    .findFirst();
        }
    }
}
