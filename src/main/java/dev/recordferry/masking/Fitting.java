package dev.recordferry.masking;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Fits rules to the columns of one catalog. */
record Fitting(Rules rules, Decisions decisions, Catalog catalog) {
    /** Throws {@link Unsuited} if the results would not fit the column, its constraints or its partitions. */
    ColumnMask fit(Table table, Column column, SortedMap<String, String> byPath) {
        Form own = Form.of(column, catalog);
        boolean erased = byPath.equals(Map.of("", Rules.NULL));
        if (erased && UserTypes.of(column, catalog).forbidNull()) {
            throw new Unsuited("its domain is NOT NULL");
        }
        Form form = erased ? own : narrowest(new ColumnName(table.name(), column.name()));
        Masker masker = rules.forColumn(byPath, column, own, form);
        Partitioning.requireSafe(table, column.name());
        Uniqueness unique = new Uniqueness(table);
        boolean bound = false;
        for (Map.Entry<String, String> rule : byPath.entrySet()) {
            if (!rule.getValue().equals(Rules.KEEP) && unique.binds(column.name(), rule.getKey())) {
                bound = true;
                if (!staysUnique(rule, masker, form, unique.allowsNulls(column.name()))) {
                    throw new Unsuited("the column is unique or a key, and in "
                            + form.type().sql() + " the rule could give two rows the same value");
                }
            }
        }
        boolean inPlainSet = unique.plainSets().stream().anyMatch(set -> set.equals(List.of(column.name())));
        return new ColumnMask(
                column.name(),
                byPath,
                masker,
                bound && !inPlainSet && masker.distinct() == Masker.Distinct.BY_HASH && !form.ignoresCase());
    }

    /** The first of these rules that the column and its family can take. */
    Optional<String> firstFitting(ColumnName name, List<String> candidates) {
        return candidates.stream()
                .filter(rule -> rule.equals(Rules.KEEP) || members(name).allMatch(member -> fits(member, rule)))
                .findFirst();
    }

    private boolean fits(ColumnName name, String rule) {
        try {
            fit(decisions.table(name.table()).orElseThrow(), column(name), new TreeMap<>(Map.of("", rule)));
            return true;
        } catch (Unsuited no) {
            return false;
        }
    }

    private boolean staysUnique(Map.Entry<String, String> rule, Masker masker, Form form, boolean allowsNulls) {
        if (rule.getValue().equals(Rules.NULL)) {
            return allowsNulls && rule.getKey().isEmpty();
        }
        boolean inside = masker.distinct() == Masker.Distinct.NO
                && (form.nested() || !rule.getKey().isEmpty());
        Masker each = inside ? rules.forValue(rule.getValue(), form.unlimited(DataType.Kind.TEXT)) : masker;
        return each.distinct() != Masker.Distinct.NO;
    }

    private Form narrowest(ColumnName name) {
        return members(name)
                .map(member -> Form.of(column(member), catalog))
                .reduce(Form::narrowest)
                .orElseThrow();
    }

    private Stream<ColumnName> members(ColumnName name) {
        return decisions.family(name).stream()
                .filter(member -> decisions.table(member.table()).isPresent());
    }

    private Column column(ColumnName name) {
        return decisions
                .table(name.table())
                .flatMap(table -> table.column(name.column()))
                .orElseThrow();
    }
}
