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
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules of every column. Columns that foreign keys or inheritance tie together hold the same values, so they are one
 * family with one rule, whichever of them the settings name.
 */
final class Decisions {
    private final Map<TableName, Table> tables;
    private final Entries entries;
    private final Exemptions exemptions;
    private final Catalog catalog;
    private final Map<ColumnName, Map<String, SortedMap<String, String>>> groupRules = new HashMap<>();
    private final Map<ColumnName, Boolean> undecided = new HashMap<>();
    private final List<String> notices = new ArrayList<>();
    private final Map<ColumnName, SortedMap<String, Entries.Match>> own = new LinkedHashMap<>();
    private final Map<ColumnName, List<ColumnName>> families = new HashMap<>();
    private final Map<ColumnName, SortedMap<String, String>> masks = new HashMap<>();
    private final Map<ColumnName, Set<ColumnName>> parents = new HashMap<>();
    private final Set<ColumnName> joined = new HashSet<>();
    private final List<String> conflicts = new ArrayList<>();

    /** @param last null if no run had masks yet */
    Decisions(Entries entries, Catalog catalog, Function<TableName, Set<String>> groups, @Nullable LastRun last) {
        this.exemptions = new Exemptions(this, last);
        this.entries = entries;
        this.catalog = catalog;
        this.tables = catalog.tables().stream().collect(toMap(Table::name, table -> table));
        catalog.tables()
                .forEach(table -> table.columnNames().forEach(column -> own(new ColumnName(table.name(), column))));
        catalog.tables().forEach(this::tie);
        Set<List<ColumnName>> settled = Collections.newSetFromMap(new IdentityHashMap<>());
        own.keySet().stream().map(this::family).filter(settled::add).toList().forEach(this::settle);
        for (Table table : catalog.tables()) {
            groups.apply(table.name())
                    .forEach(group -> table.columnNames().forEach(column -> group(table, column, group)));
        }
        groupRules.keySet().stream()
                .filter(name -> reads(name, this::masked))
                .toList()
                .forEach(name -> {
                    groupRules.remove(name);
                    notices.add("Row groups do not apply to " + name + ", which is computed from a masked column.");
                });
    }

    /** The rules by path of a column that is masked; else empty. */
    SortedMap<String, String> masks(ColumnName name) {
        return masks.getOrDefault(name, Collections.emptySortedMap());
    }

    /** The lines that name the column itself, by path. */
    SortedMap<String, Entries.Match> own(ColumnName name) {
        return own.computeIfAbsent(name, absent -> entries.of(name, tables.get(name.table()), null));
    }

    /** The lines of row groups for a column, by group and path. */
    Map<String, SortedMap<String, String>> groupRules(ColumnName name) {
        return groupRules.getOrDefault(name, Map.of());
    }

    /** Whether lines mask it in any row. */
    boolean masked(ColumnName name) {
        return !masks(name).isEmpty()
                || groupRules(name).values().stream()
                        .flatMap(rules -> rules.values().stream())
                        .anyMatch(rule -> !rule.equals(Rules.KEEP));
    }

    /** Whether a line decides the column for all rows, or its family masks it. To keep one path of a document decides nothing. */
    boolean decided(ColumnName name) {
        return own(name).containsKey("")
                || !masks(name).isEmpty()
                || (!own(name).isEmpty() && composite(name));
    }

    private boolean composite(ColumnName name) {
        return table(name.table())
                .flatMap(table -> table.column(name.column()))
                .filter(column -> !MaskPaths.members(column, catalog).isEmpty())
                .isPresent();
    }

    /** Whether a column of an exported table still needs a line. A reference leaves that to its key. */
    boolean undecided(ColumnName name) {
        return undecided.computeIfAbsent(name, absent -> {
            Table table = requireNonNull(tables.get(name.table()));
            return !decided(name)
                    && !leftToTarget(name)
                    && !exemptions.cover(table, table.column(name.column()).orElseThrow());
        });
    }

    /** Whether it is computed from a masked column and has no masking rule of its own. */
    boolean leftToTarget(ColumnName name) {
        return masks(name).isEmpty() && reads(name, this::masked);
    }

    /** Whether it is generated from such a column, however indirectly. */
    boolean reads(ColumnName name, Predicate<ColumnName> wanted) {
        return table(name.table()).flatMap(table -> table.column(name.column())).stream()
                .flatMap(column -> column.inputs().stream())
                .map(input -> new ColumnName(name.table(), input))
                .anyMatch(input -> !input.equals(name) && (wanted.test(input) || reads(input, wanted)));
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

    List<String> notices() {
        return notices;
    }

    private void group(Table table, String column, String group) {
        ColumnName name = new ColumnName(table.name(), column);
        SortedMap<String, Entries.Match> lines = entries.of(name, table, group);
        if (lines.isEmpty()) {
            return;
        }
        if (family(name).stream().noneMatch(this::joined)) {
            SortedMap<String, String> rules = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            lines.forEach((path, match) -> rules.put(path, match.entry().rule()));
            groupRules.computeIfAbsent(name, first -> new TreeMap<>()).put(group, rules);
            return;
        }
        String why = "The group " + group + " does not apply to " + name
                + ", since both ends of a foreign key need one rule in all rows.";
        if (masks(name).isEmpty() && lines.values().stream().anyMatch(match -> !match.keeps() && !match.columnGlob())) {
            conflicts.add(why + " It would leave unmasked. Mask it for all rows, or remove the group's line.");
        } else {
            notices.add(why);
        }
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
