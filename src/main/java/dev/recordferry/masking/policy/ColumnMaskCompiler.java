package dev.recordferry.masking.policy;

import dev.recordferry.masking.rules.MaskPaths;
import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.table.ColumnMask;
import dev.recordferry.masking.table.PartitionKeyCheck;
import dev.recordferry.masking.table.UniqueColumns;
import dev.recordferry.masking.value.ColumnName;
import dev.recordferry.masking.value.ColumnUserTypes;
import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.CompiledRule.Distinct;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.catalog.UserType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Validates rules against the columns of one catalog, and compiles them into masks. */
public record ColumnMaskCompiler(Rules rules, ColumnDecisions decisions) {
    /** Throws {@link UnsuitableRuleException} if the results would violate the column's type, uniqueness or partition bounds. */
    ColumnMask compile(ColumnName name, SortedMap<String, String> byPath) {
        Table table = decisions.table(name);
        Column column = decisions.column(name);
        ValueType own = ValueType.of(column, decisions.catalog());
        boolean erased = byPath.equals(Map.of("", Rules.NULL));
        if (erased && ColumnUserTypes.of(column, decisions.catalog()).forbidNull()) {
            throw new UnsuitableRuleException("its domain is NOT NULL");
        }
        ValueType type = erased ? own : narrowest(name);
        CompiledRule masker = rules.forColumn(byPath, column, own, type);
        PartitionKeyCheck.requireSafe(table, column.name());
        UniqueColumns unique = new UniqueColumns(table);
        boolean mustBeUnique = false;
        for (Map.Entry<String, String> rule : byPath.entrySet()) {
            if (!rule.getValue().equals(Rules.KEEP) && unique.mustStayDistinct(column.name(), rule.getKey())) {
                mustBeUnique = true;
                if (!staysUnique(rule, masker, type, unique.allowsNulls(column.name()))) {
                    throw new UnsuitableRuleException("the column is unique or a key, and in " + type.sql()
                            + " the rule could give two rows the same value");
                }
            }
        }
        boolean hasPlainKey = unique.plainKeys().contains(List.of(column.name()));
        boolean mayCollide = masker.distinct().byHash() && !type.ignoresCase();
        return new ColumnMask(column.name(), byPath, masker, mustBeUnique && !hasPlainKey && mayCollide);
    }

    /** The first of these rules that is valid for the column and its family. */
    Optional<String> firstValid(ColumnName name, List<String> candidates) {
        return candidates.stream()
                .filter(rule -> rule.equals(Rules.KEEP) || suitsAll(members(name), rule))
                .findFirst();
    }

    boolean suitsAll(Stream<ColumnName> columns, String rule) {
        return columns.allMatch(name -> tryCompile(name, MaskPaths.whole(rule)).isPresent());
    }

    /** Empty if the rules do not suit the column's type, uniqueness or partitions. */
    public Optional<ColumnMask> tryCompile(ColumnName name, SortedMap<String, String> byPath) {
        try {
            return Optional.of(compile(name, byPath));
        } catch (UnsuitableRuleException unsuitable) {
            return Optional.empty();
        }
    }

    /** The CHECK constraints that read a column, and those of its domains. */
    Stream<String> checks(ColumnName name) {
        Stream<Constraint> own = decisions.table(name).constraints().stream()
                .filter(check ->
                        check.kind() == Constraint.Kind.CHECK && check.columns().contains(name.column()));
        Stream<UserType> domains = ColumnUserTypes.domainsIn(decisions.column(name), decisions.catalog());
        return Stream.concat(own.map(Constraint::definition), domains.flatMap(domain -> domain.members().stream()));
    }

    /** Whether a check or a generated column could reject a value of the right type. */
    public boolean constrained(ColumnName name) {
        return checks(name).findAny().isPresent()
                || decisions.table(name).columns().stream()
                        .anyMatch(other -> other.inputs().contains(name.column()));
    }

    private boolean staysUnique(
            Map.Entry<String, String> rule, CompiledRule masker, ValueType type, boolean allowsNulls) {
        if (rule.getValue().equals(Rules.NULL)) {
            return allowsNulls && rule.getKey().isEmpty();
        }
        boolean inside = masker.distinct() == Distinct.NO
                && (type.nested() || !rule.getKey().isEmpty());
        CompiledRule each = inside ? rules.forValue(rule.getValue(), type.unlimited(DataType.Kind.TEXT)) : masker;
        return each.distinct() != Distinct.NO;
    }

    private ValueType narrowest(ColumnName name) {
        return Stream.concat(members(name), decisions.declared().followers(name))
                .map(member -> ValueType.of(decisions.column(member), decisions.catalog()))
                .reduce(ValueType::narrowest)
                .orElseThrow();
    }

    private Stream<ColumnName> members(ColumnName name) {
        return decisions.family(name).stream().filter(decisions::exported);
    }
}
