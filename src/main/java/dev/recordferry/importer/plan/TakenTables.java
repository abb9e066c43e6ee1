package dev.recordferry.importer.plan;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TableSelection;
import dev.recordferry.database.Engine;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.FrameworkTable;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.stream.Manifest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The tables of a run that an importer takes. Its settings select them, but a {@link FrameworkTable} is taken only if
 * the importer maintains its definition, so that staging's own is never written. {@link VirtualTables} are taken
 * unless they are excluded, since the included tables may need them, but never into another engine.
 */
public final class TakenTables {
    private final List<Table> selected;
    private final Map<TableName, FrameworkTable> framework;

    public TakenTables(Manifest manifest, ImporterSettings settings) {
        List<TableListing> all = manifest.listings();
        TableSelection.Choice choice = settings.pipeline().types().choose(all);
        TableSelection types = settings.pipeline().types();
        Set<TableName> notExcluded = new TableSelection(List.of(), types.excluded(), types.lifted())
                .choose(all)
                .chosen();
        boolean sameEngine = Engine.of(settings.pipeline().database())
                .id()
                .equals(manifest.catalog().engine());
        this.selected = manifest.catalog()
                .filterTables(name -> VirtualTables.isVirtual(name)
                        ? sameEngine && notExcluded.contains(name)
                        : choice.chosen().contains(name))
                .tables();
        this.framework = choice.framework();
    }

    /**
     * Throws if a setting names a table that the exporter does not send.
     *
     * @param newest the bucket's newest run, since the one that a target is held at may lack such a table
     */
    public static void requireKnownNames(Manifest newest, ImporterSettings settings) {
        List<TableListing> all = newest.listings();
        TableSelection.Choice choice = settings.pipeline().types().choose(all);
        List<String> mistakes = new ArrayList<>();
        String has = ", but the exporter sends no such table. It sends "
                + Wording.list(
                        newest.catalog().tables().stream().map(Table::name).toList()) + ".";
        choice.unknownIncluded()
                .forEach(pattern -> mistakes.add(settings.pipeline().key() + ".includedTypes names " + pattern + has));
        Stream.of(
                        List.of(settings.keep()),
                        List.of(settings.onKeptKey()),
                        settings.columns().values(),
                        settings.missingParents().values(),
                        settings.fills().values(),
                        List.of(settings.renames().tables()))
                .flatMap(Collection::stream)
                .flatMap(setting -> setting.unmatched(all).stream())
                .forEach(entry -> mistakes.add(entry.key() + " names " + entry.tables() + has));
        if (!mistakes.isEmpty()) {
            throw new SettingsException(String.join("\n", mistakes), "");
        }
    }

    /** As far as the ledger tells: with the frameworks' tables that the importer has created so far. */
    public List<Table> knownTo(ImporterState state, ImporterSettings settings) {
        Map<TableName, ImporterState.TableNote> notes = state.byTable();
        return with(name -> state.createsTables(settings)
                && notes.containsKey(name)
                && notes.get(name).created() != null);
    }

    /** The application's tables, and those of frameworks that are wanted. */
    List<Table> with(Predicate<TableName> wantedFrameworkTable) {
        // An empty parent would refuse the rows that refer to it, whereas a foreign key to a missing one is skipped.
        Set<TableName> parents = selected.stream()
                .filter(table -> !isFramework(table.name()))
                .flatMap(table -> table.foreignKeys().stream())
                .map(Constraint::references)
                .filter(parent -> parent != null && withoutRows(parent))
                .collect(toSet());
        return selected.stream()
                .filter(table -> !isFramework(table.name())
                        || (wantedFrameworkTable.test(table.name()) && !parents.contains(table.name())))
                .toList();
    }

    public boolean isFramework(TableName table) {
        return framework.containsKey(table);
    }

    /** Whether the importer maintains the table's definition alone, and all its rows are the target's own. */
    public boolean withoutRows(TableName table) {
        FrameworkTable kind = framework.get(table);
        return kind != null && !kind.rowsTravel();
    }

    /** Whether the application itself overwrites its values on the target, as Rails does with its environment. */
    public boolean hasLocalValues(TableName table) {
        return framework.get(table) == FrameworkTable.RAILS_METADATA;
    }

    /** The frameworks' tables that are not among these. */
    public List<TableName> leftOut(List<TableName> taken) {
        Set<TableName> names = Set.copyOf(taken);
        return selected.stream()
                .map(Table::name)
                .filter(name -> !names.contains(name))
                .toList();
    }
}
