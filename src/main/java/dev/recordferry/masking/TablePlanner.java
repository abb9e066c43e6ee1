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
 * Compiles the rules of a table's columns into its {@link TableMask}, and reports the rules that are invalid.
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
            ColumnName name = ColumnName.of(table, column);
            if (withheld.containsKey(name)) {
                plain.put(column.name(), withheld.get(name));
                forDefinition.put(column.name(), withheld.get(name));
            } else if (decisions.masks(name).isEmpty() && decisions.reads(name, this::maskedOrWithheld)) {
                computed.add(column.name());
                if (table.key().contains(column.name()) || decisions.joined(name)) {
                    groundwork.problem(name
                            + " is computed from a masked column, and as part of a key it cannot be left to the target. "
                            + remedy(name, name, "Exclude the table."));
                }
            } else if (maskedOrWithheld(name)) {
                List<ColumnMask> variants = new ArrayList<>(List.of(compileOrReport(name, new TreeMap<>())));
                decisions.groupRules(name).values().forEach(lines -> variants.add(compileOrReport(name, lines)));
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
        GroupedMask.Groups groups = new GroupedMask.Groups(conditions, grouped, (column, lines) -> {
            // Reader threads call this too, and compiling rules is not thread-safe.
            synchronized (groundwork) {
                return fit(new ColumnName(table.name(), column), lines);
            }
        });
        return new GroupedMask(table, definition, plain, relaxed, groundwork.rules(), groups);
    }

    private boolean maskedOrWithheld(ColumnName name) {
        return decisions.masked(name)
                || withheld.containsKey(name)
                || !withheldMembers(name).isEmpty();
    }

    private List<String> withheldMembers(ColumnName name) {
        return groundwork.masks().withholdNewColumns() ? guard.undecidedMembers(name) : List.of();
    }

    /** The plain rules, overridden by the lines of a row's groups. */
    private SortedMap<String, String> rules(ColumnName name, SortedMap<String, String> ofGroups) {
        SortedMap<String, String> rules = new TreeMap<>(decisions.masks(name));
        rules.keySet().removeIf(path -> ofGroups.keySet().stream().anyMatch(line -> MaskPaths.covers(line, path)));
        rules.putAll(ofGroups);
        rules.remove("", Rules.KEEP);
        return rules.values().stream().allMatch(Rules.KEEP::equals) ? new TreeMap<>() : rules;
    }

    private ColumnMask fit(ColumnName name, SortedMap<String, String> ofGroups) {
        Column column = decisions.column(name);
        SortedMap<String, String> rules = rules(name, ofGroups);
        ColumnMask mask = rules.isEmpty()
                ? ColumnMask.keeping(column.name())
                : advice.fitting().fit(name, rules);
        List<String> members = withheldMembers(name);
        if (!members.isEmpty()) {
            SortedMap<String, String> erasing = new TreeMap<>(rules);
            SortedMap<String, String> recorded = new TreeMap<>(rules);
            members.forEach(path -> erasing.put(path, guard.erasing(column, path)));
            members.forEach(path -> recorded.put(path, AppliedMask.UNDECIDED));
            Masker masker = advice.fitting().fit(name, erasing).masker();
            masker = new Masker(masker.mask(), masker.distinct(), mask.masker().basis());
            mask = new ColumnMask(column.name(), recorded, masker, mask.watched());
        }
        // A one-to-one rule may still produce the value that a row of another group has.
        Uniqueness unique = new Uniqueness(decisions.table(name));
        return !decisions.groupRules(name).isEmpty()
                        && unique.binds(column.name(), "")
                        && unique.plainSets().stream().noneMatch(set -> set.contains(column.name()))
                        && !column.type().kind().name().startsWith("JSON")
                ? mask.watch()
                : mask;
    }

    private ColumnMask compileOrReport(ColumnName name, SortedMap<String, String> ofGroups) {
        try {
            return fit(name, ofGroups);
        } catch (Unsuited unsuited) {
            ColumnName named = decisions.family(name).stream()
                    .filter(member ->
                            decisions.exported(member) && !decisions.own(member).isEmpty())
                    .findFirst()
                    .orElse(name);
            SortedMap<String, String> rules = rules(name, ofGroups);
            groundwork.problem(name + " cannot take "
                    + (rules.isEmpty() ? "NULL for its undecided members" : String.join(", ", rules.values()))
                    + (named.equals(name) ? "" : ", which it shares with " + named) + ": " + unsuited.why()
                    + ". "
                    + remedy(name, named, "Try value(x), write keep if its values may leave, or exclude the table."));
            return ColumnMask.keeping(name.column());
        }
    }

    private String remedy(ColumnName name, ColumnName named, String otherwise) {
        return advice.masking(named, Hints.of(decisions.table(name), decisions.column(name)))
                .map(line -> "This rule fits:\n" + line)
                .orElse(otherwise);
    }
}
