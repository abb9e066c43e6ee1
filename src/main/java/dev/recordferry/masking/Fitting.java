package dev.recordferry.masking;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Validates rules against the columns of one catalog, and compiles them into masks. */
record Fitting(Rules rules, Decisions decisions, Catalog catalog) {
    /** Throws {@link Unsuited} if the results would violate the column's type, uniqueness or partition bounds. */
    ColumnMask fit(ColumnName name, SortedMap<String, String> byPath) {
        Table table = decisions.table(name);
        Column column = decisions.column(name);
        Form own = Form.of(column, catalog);
        boolean erased = byPath.equals(Map.of("", Rules.NULL));
        if (erased && UserTypes.of(column, catalog).forbidNull()) {
            throw new Unsuited("its domain is NOT NULL");
        }
        Form form = erased ? own : narrowest(name);
        Masker masker = rules.forColumn(byPath, column, own, form);
        Partitioning.requireSafe(table, column.name());
        Uniqueness unique = new Uniqueness(table);
        boolean mustBeUnique = false;
        for (Map.Entry<String, String> rule : byPath.entrySet()) {
            if (!rule.getValue().equals(Rules.KEEP) && unique.binds(column.name(), rule.getKey())) {
                mustBeUnique = true;
                if (!staysUnique(rule, masker, form, unique.allowsNulls(column.name()))) {
                    throw new Unsuited("the column is unique or a key, and in " + form.sql()
                            + " the rule could give two rows the same value");
                }
            }
        }
        boolean inPlainSet = unique.plainSets().contains(List.of(column.name()));
        return new ColumnMask(
                column.name(),
                byPath,
                masker,
                mustBeUnique && !inPlainSet && masker.distinct() == Masker.Distinct.BY_HASH && !form.ignoresCase());
    }

    /** The first of these rules that is valid for the column and its family. */
    Optional<String> firstFitting(ColumnName name, List<String> candidates) {
        return candidates.stream()
                .filter(rule -> rule.equals(Rules.KEEP)
                        || members(name)
                                .allMatch(member ->
                                        tryFit(member, MaskPaths.whole(rule)).isPresent()))
                .findFirst();
    }

    /** Empty if the rules do not suit the column's type, uniqueness or partitions. */
    Optional<ColumnMask> tryFit(ColumnName name, SortedMap<String, String> byPath) {
        try {
            return Optional.of(fit(name, byPath));
        } catch (Unsuited unsuitable) {
            return Optional.empty();
        }
    }

    /** The CHECK constraints that read a column, and those of its domains. */
    Stream<String> checks(ColumnName name) {
        return Stream.concat(
                decisions.table(name).constraints().stream()
                        .filter(check -> check.kind() == Constraint.Kind.CHECK
                                && check.columns().contains(name.column()))
                        .map(Constraint::definition),
                UserTypes.domainsIn(decisions.column(name), catalog).flatMap(domain -> domain.members().stream()));
    }

    /** Whether a check or a generated column could reject a value of the right type. */
    boolean constrained(ColumnName name) {
        return checks(name).findAny().isPresent()
                || decisions.table(name).columns().stream()
                        .anyMatch(other -> other.inputs().contains(name.column()));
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
                .map(member -> Form.of(decisions.column(member), catalog))
                .reduce(Form::narrowest)
                .orElseThrow();
    }

    private Stream<ColumnName> members(ColumnName name) {
        return decisions.family(name).stream().filter(decisions::exported);
    }
}
