package dev.recordferry.masking;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Column;
import dev.recordferry.model.Table;
import dev.recordferry.model.UserType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Turns the decisions about a table's columns into its masks, and notes the rules that do not fit.
 *
 * @param withheld the masks of undecided columns
 */
record TablePlanner(
        Groundwork groundwork, Decisions decisions, Advice advice, Guard guard, Map<ColumnName, ColumnMask> withheld) {

    TableMask plan(Table table) {
        Map<String, ColumnMask> plain = new LinkedHashMap<>();
        Map<String, ColumnMask> forDefinition = new LinkedHashMap<>();
        Map<String, Map<String, SortedMap<String, String>>> grouped = new LinkedHashMap<>();
        Set<String> computed = new HashSet<>();
        for (Column column : table.columns()) {
            ColumnName name = new ColumnName(table.name(), column.name());
            if (withheld.containsKey(name)) {
                plain.put(column.name(), withheld.get(name));
                forDefinition.put(column.name(), withheld.get(name));
            } else if (decisions.masks(name).isEmpty() && decisions.reads(name, this::hidden)) {
                computed.add(column.name());
                if (table.key().contains(column.name()) || decisions.joined(name)) {
                    groundwork
                            .problems()
                            .add(name
                                    + " is computed from a masked column, and as part of a key it cannot be left to the target. "
                                    + remedy(table, column, name, "Exclude the table."));
                }
            } else if (hidden(name)) {
                List<ColumnMask> variants = new ArrayList<>(List.of(fitOrReport(table, column, new TreeMap<>())));
                decisions.groupRules(name).values().forEach(lines -> variants.add(fitOrReport(table, column, lines)));
                variants.stream()
                        .filter(mask -> !mask.rules().isEmpty())
                        .findFirst()
                        .ifPresent(mask -> {
                            plain.put(column.name(), variants.get(0));
                            forDefinition.put(column.name(), mask);
                            if (variants.size() > 1) {
                                grouped.put(column.name(), decisions.groupRules(name));
                            }
                        });
            }
        }
        List<UserType> relaxed = table.columns().stream()
                .filter(column -> plain.containsKey(column.name()) || computed.contains(column.name()))
                .flatMap(column -> UserTypes.domainsIn(column, advice.fitting().catalog()))
                .filter(domain -> !domain.members().isEmpty())
                .distinct()
                .toList();
        Table definition = MaskedDefinition.of(table, forDefinition, computed);
        if (grouped.isEmpty() || !groundwork.problems().isEmpty()) {
            return new TableMask(table, definition, plain, relaxed, groundwork.rules());
        }
        SortedMap<String, String> conditions = new TreeMap<>(groundwork.groupsOf(table.name()));
        conditions.keySet().removeIf(group -> grouped.values().stream().noneMatch(lines -> lines.containsKey(group)));
        return new GroupedMask(
                table,
                definition,
                plain,
                relaxed,
                groundwork.rules(),
                new GroupedMask.Groups(conditions, grouped, (column, lines) -> {
                    // The threads that read the rows ask too, and the rules are not made for that.
                    synchronized (groundwork) {
                        return fit(table, table.column(column).orElseThrow(), lines);
                    }
                }));
    }

    private boolean hidden(ColumnName name) {
        Table table = decisions.table(name.table()).orElseThrow();
        return decisions.masked(name)
                || withheld.containsKey(name)
                || !withheldMembers(table, table.column(name.column()).orElseThrow())
                        .isEmpty();
    }

    private List<String> withheldMembers(Table table, Column column) {
        return groundwork.masks().withholdNewColumns() ? guard.undecidedMembers(table, column) : List.of();
    }

    /** The plain rules, with the lines of a row's groups in place of those that they cover. */
    private SortedMap<String, String> rules(ColumnName name, SortedMap<String, String> ofGroups) {
        SortedMap<String, String> rules = new TreeMap<>(decisions.masks(name));
        rules.keySet().removeIf(path -> ofGroups.keySet().stream().anyMatch(line -> MaskPaths.covers(line, path)));
        rules.putAll(ofGroups);
        rules.remove("", Rules.KEEP);
        return rules.values().stream().allMatch(Rules.KEEP::equals) ? new TreeMap<>() : rules;
    }

    private ColumnMask fit(Table table, Column column, SortedMap<String, String> ofGroups) {
        ColumnName name = new ColumnName(table.name(), column.name());
        SortedMap<String, String> rules = rules(name, ofGroups);
        ColumnMask mask = rules.isEmpty()
                ? ColumnMask.keeping(column.name())
                : advice.fitting().fit(table, column, rules);
        List<String> members = withheldMembers(table, column);
        if (!members.isEmpty()) {
            SortedMap<String, String> erasing = new TreeMap<>(rules);
            SortedMap<String, String> recorded = new TreeMap<>(rules);
            members.forEach(path -> erasing.put(path, guard.erasing(column, path)));
            members.forEach(path -> recorded.put(path, AppliedMask.UNDECIDED));
            Masker masker = advice.fitting().fit(table, column, erasing).masker();
            mask = new ColumnMask(
                    column.name(),
                    recorded,
                    new Masker(masker.mask(), masker.distinct(), mask.masker().basis()),
                    mask.watched());
        }
        // A rule that is one-to-one may still give the value that a row of another group has.
        Uniqueness unique = new Uniqueness(table);
        return !decisions.groupRules(name).isEmpty()
                        && unique.binds(column.name(), "")
                        && unique.plainSets().stream().noneMatch(set -> set.contains(column.name()))
                        && !column.type().kind().name().startsWith("JSON")
                ? mask.watch()
                : mask;
    }

    private ColumnMask fitOrReport(Table table, Column column, SortedMap<String, String> ofGroups) {
        ColumnName name = new ColumnName(table.name(), column.name());
        try {
            return fit(table, column, ofGroups);
        } catch (Unsuited unsuited) {
            ColumnName named = decisions.family(name).stream()
                    .filter(member -> decisions.table(member.table()).isPresent()
                            && !decisions.own(member).isEmpty())
                    .findFirst()
                    .orElse(name);
            SortedMap<String, String> rules = rules(name, ofGroups);
            groundwork
                    .problems()
                    .add(name + " cannot take "
                            + (rules.isEmpty() ? "NULL for its undecided members" : String.join(", ", rules.values()))
                            + (named.equals(name) ? "" : ", which it shares with " + named) + ": " + unsuited.why()
                            + ". "
                            + remedy(
                                    table,
                                    column,
                                    named,
                                    "Try value(x), write keep if its values may leave, or exclude the table."));
            return ColumnMask.keeping(column.name());
        }
    }

    private String remedy(Table table, Column column, ColumnName named, String otherwise) {
        return advice.masking(named, Hints.of(table, column))
                .map(line -> "This rule fits:\n" + line)
                .orElse(otherwise);
    }
}
