package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The rules of every column. Columns that foreign keys or inheritance tie together hold the same values, so they are one
 * family with one rule, whichever of them the settings name.
 */
final class Decisions {
    private final Map<TableName, Table> tables;
    private final Entries entries;
    private final Map<ColumnName, SortedMap<String, Entries.Match>> own = new LinkedHashMap<>();
    private final Map<ColumnName, List<ColumnName>> families = new HashMap<>();
    private final Map<ColumnName, SortedMap<String, String>> masks = new HashMap<>();
    private final Map<ColumnName, Set<ColumnName>> parents = new HashMap<>();
    private final Set<ColumnName> joined = new HashSet<>();
    private final List<String> conflicts = new ArrayList<>();

    Decisions(Entries entries, Catalog catalog) {
        this.entries = entries;
        this.tables = catalog.tables().stream().collect(toMap(Table::name, table -> table));
        catalog.tables()
                .forEach(table -> table.columnNames().forEach(column -> own(new ColumnName(table.name(), column))));
        catalog.tables().forEach(this::tie);
        Set<List<ColumnName>> settled = Collections.newSetFromMap(new IdentityHashMap<>());
        own.keySet().stream().map(this::family).filter(settled::add).toList().forEach(this::settle);
    }

    /** The rules by path of a column that is masked; else empty. */
    SortedMap<String, String> masks(ColumnName name) {
        return masks.getOrDefault(name, Collections.emptySortedMap());
    }

    /** The lines that name the column itself, by path. */
    SortedMap<String, Entries.Match> own(ColumnName name) {
        return own.computeIfAbsent(name, absent -> entries.of(name, tables.get(name.table())));
    }

    /** Whether a line names the column, or its family masks it. */
    boolean decided(ColumnName name) {
        return !own(name).isEmpty() || !masks(name).isEmpty();
    }

    /** Whether the column still needs a line. */
    boolean undecided(ColumnName name) {
        return !decided(name);
    }

    /** The column and those that it is tied to. Some may be of tables that are not exported. */
    List<ColumnName> family(ColumnName name) {
        return families.computeIfAbsent(name, alone -> new ArrayList<>(List.of(name)));
    }

    /** The column and those that it takes its values from, however indirectly. */
    List<ColumnName> lineage(ColumnName name) {
        List<ColumnName> found = new ArrayList<>(List.of(name));
        for (int i = 0; i < found.size(); i++) {
            parents.getOrDefault(found.get(i), Set.of()).stream()
                    .filter(parent -> !found.contains(parent))
                    .forEach(found::add);
        }
        return found;
    }

    Optional<Table> table(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    /** Whether it is at either end of a foreign key. */
    boolean joined(ColumnName name) {
        return joined.contains(name);
    }

    List<String> conflicts() {
        return conflicts;
    }

    private void tie(Table table) {
        for (Constraint key : table.foreignKeys()) {
            for (int i = 0; i < key.columns().size(); i++) {
                ColumnName child = new ColumnName(table.name(), key.columns().get(i));
                ColumnName parent = new ColumnName(
                        requireNonNull(key.references()),
                        key.referencedColumns().get(i));
                joined.addAll(List.of(child, parent));
                Entries.Match whole = own(child).get("");
                // A reference that becomes NULL asks nothing of its parent.
                if (whole == null || !whole.entry().rule().equals(Rules.NULL)) {
                    unite(parent, child);
                }
            }
        }
        for (TableName parent : table.parents()) {
            for (String column : table(parent).map(Table::columnNames).orElse(List.of())) {
                ColumnName heir = new ColumnName(table.name(), column);
                if (own(heir).values().stream()
                        .noneMatch(match -> match.depth() == 0 && (match.exact() || !match.keeps()))) {
                    unite(new ColumnName(parent, column), heir);
                }
            }
        }
    }

    private void unite(ColumnName parent, ColumnName child) {
        own(parent);
        parents.computeIfAbsent(child, first -> new HashSet<>()).add(parent);
        List<ColumnName> family = family(parent);
        if (!family.contains(child)) {
            for (ColumnName member : family(child)) {
                family.add(member);
                families.put(member, family);
            }
        }
    }

    /** A glob gives way to another member's exact line, except that no {@code keep} ever unmasks another column. */
    private void settle(List<ColumnName> family) {
        List<ColumnName> masking = family.stream()
                .filter(member -> own(member).values().stream().anyMatch(match -> !match.keeps()))
                .toList();
        if (masking.isEmpty()) {
            return;
        }
        List<ColumnName> exact = family.stream()
                .filter(member -> own(member).values().stream().anyMatch(Entries.Match::exact))
                .toList();
        List<ColumnName> deciding = exact.stream().anyMatch(masking::contains)
                ? exact
                : Stream.concat(masking.stream(), exact.stream()).toList();
        if (deciding.stream().map(this::written).distinct().count() > 1) {
            conflicts.add(
                    "These columns hold the same values through foreign keys, so they need one rule. Leave only the key's: "
                            + deciding.stream()
                                    .map(member -> member + "="
                                            + String.join("+", written(member).values()))
                                    .collect(joining(", "))
                            + ".");
        }
        SortedMap<String, String> rules =
                written(deciding.stream().filter(masking::contains).findFirst().orElseThrow());
        family.forEach(member -> masks.put(member, rules));
    }

    private SortedMap<String, String> written(ColumnName name) {
        SortedMap<String, String> rules = new TreeMap<>();
        own(name).forEach((path, match) -> rules.put(path, match.entry().rule()));
        rules.remove("", Rules.KEEP);
        return rules.isEmpty() ? new TreeMap<>(Map.of("", Rules.KEEP)) : rules;
    }
}
