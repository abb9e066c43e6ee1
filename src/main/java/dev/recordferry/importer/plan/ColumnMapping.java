package dev.recordferry.importer.plan;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.PerTable;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds each source column's place in the target, and what else the settings say of its table. */
public final class ColumnMapping {
    private final ImporterSettings settings;
    private final boolean sameEngine;
    private final Map<TableName, PerTable.Entry<String>> keep;
    private final Map<String, Map<TableName, PerTable.Entry<String>>> columns = new HashMap<>();
    private final Map<String, Map<TableName, PerTable.Entry<String>>> missingParents = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    public ColumnMapping(ImporterSettings settings, Catalog source, String targetEngine) {
        this.settings = settings;
        this.sameEngine = source.engine().equals(targetEngine);
        List<TableListing> all = source.listings();
        this.keep = settings.keep().resolve(all);
        settings.columns().forEach((column, setting) -> columns.put(column, setting.resolve(all)));
        settings.missingParents().forEach((column, setting) -> missingParents.put(column, setting.resolve(all)));
        if (targetEngine.equals(Documents.ENGINE)) {
            Stream.concat(columns.values().stream(), missingParents.values().stream())
                    .flatMap(tables -> tables.values().stream())
                    .map(entry -> entry.key() + " is for SQL tables, but this target takes each document whole."
                            + " Remove that line. A mask or a filter can change fields.")
                    .distinct()
                    .forEach(problems::add);
        }
    }

    /** Usable only if {@link #requireSound} then passes. */
    public TableMapping destination(Table source, Table target, SchemaTranslation translation) {
        Map<String, String> renamed = forColumns(columns, source);
        Map<String, Column> places = new LinkedHashMap<>();
        for (Column column : source.columns()) {
            String name = renamed.getOrDefault(column.name(), column.name());
            boolean key = source.key().contains(column.name());
            Optional<Column> place = target.columnLike(name).or(() -> target.columnLike(translation.nameOf(name)));
            String setting = settings.pipeline().key() + ".tables." + source.name() + ".columns." + column.name();
            if (name.equals(ImporterSettings.LEFT_OUT) && renamed.containsKey(column.name())) {
                if (key) {
                    problems.add(
                            setting
                                    + " leaves out a column of the key, without which rows cannot be told apart. Remove that line.");
                }
            } else if (place.isEmpty() && !column.withheld()) {
                problems.add("The target's " + target.name() + " has no column " + name
                        + ". Add it there, or give its name there in " + setting
                        + (key ? "." : ", or leave it out with " + setting + "=-"));
            } else if (place.isPresent() && places.containsValue(place.get())) {
                problems.add("Two columns of " + source.name() + " would go to the target's " + name
                        + ". Give one another place with " + setting + ".");
            } else if (place.isPresent()
                    && !column.withheld()
                    && (key || place.get().generated() == null)) {
                places.put(column.name(), place.get());
            }
        }
        Map<String, Optional<String>> parents = new HashMap<>();
        forColumns(missingParents, source).forEach((column, value) -> {
            if (places.containsKey(column)) {
                parents.put(
                        places.get(column).name(),
                        Optional.of(value).filter(key -> !key.equals(ImporterSettings.NULL)));
            }
        });
        PerTable.Entry<String> kept = keep.get(source.name());
        return new TableMapping(source, target, places, sameEngine, kept == null ? null : kept.value(), parents);
    }

    /** Whether any setting makes rows of this table need a look before they are written. */
    public boolean hasRules(Table source) {
        return keep.containsKey(source.name())
                || Stream.concat(missingParents.values().stream(), columns.values().stream())
                        .anyMatch(tables -> tables.containsKey(source.name()));
    }

    /** A digest of the settings that hold some of this table's rows or columns back; null if none do. */
    @Nullable
    String rules(Table source) {
        String text = new TreeMap<>(columns)
                        .entrySet().stream()
                                .filter(column -> column.getValue().containsKey(source.name()))
                                .map(column -> column.getKey() + "="
                                        + column.getValue().get(source.name()).value() + "\n")
                                .collect(joining())
                + Optional.ofNullable(keep.get(source.name()))
                        .map(PerTable.Entry::value)
                        .orElse("");
        return text.isEmpty() ? null : Digest.of(text);
    }

    /**
     * Whether the table's rows were written under other {@link #rules}. A first rule for all tables changes nothing for
     * one that lacks the column.
     */
    boolean changedSince(@Nullable String applied, Table source) {
        return applied == null
                ? keep.containsKey(source.name())
                        || !forColumns(columns, source).isEmpty()
                : !applied.equals(rules(source));
    }

    public void missingTable(TableName table) {
        problems.add("The target has no table " + table + ". Create it, or set "
                + settings.pipeline().key() + ".createTables=true, or add it to the importer's excludedTypes.");
    }

    public void requireSound() {
        if (!problems.isEmpty()) {
            throw new FerryException(String.join("\n", problems));
        }
    }

    /** A setting's value for each column that it names, by the source's spelling. */
    private Map<String, String> forColumns(Map<String, Map<TableName, PerTable.Entry<String>>> setting, Table source) {
        Map<String, String> values = new HashMap<>();
        setting.forEach((name, tables) -> {
            PerTable.Entry<String> entry = tables.get(source.name());
            if (entry == null) {
                return;
            }
            Optional<Column> column = source.columnLike(name);
            column.ifPresent(found -> values.put(found.name(), entry.value()));
            if (column.isEmpty() && !entry.tables().glob()) {
                problems.add(entry.key() + " names a column that the source's " + source.name()
                        + " does not have. It has " + Wording.list(source.columnNames()) + ".");
            }
        });
        return values;
    }
}
