package dev.recordferry.config;

import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds the entries of an exporter's {@code excludedTypes} that would export a table that they were meant to exclude.
 */
public record ExclusionCheck(TableSelection types, List<TableListing> tables, TableSelection.Choice choice) {
    private static final int LONGEST_NAME = 256;
    private static final Pattern ORDINARY =
            Pattern.compile("[\\p{L}\\p{N}_$.*?\\-&&[^\\p{InHangulJamo}\\u3164\\uffa0]]*");

    /** A message for each mistaken entry, which begins with that entry. */
    public List<String> mistakes() {
        List<String> mistakes = new ArrayList<>();
        for (TablePattern pattern : choice.unknownExcluded()) {
            if (tables.stream()
                    .allMatch(table -> pattern.select(table.partitions()).isEmpty())) {
                (pattern.glob() ? unmatchedWildcard(pattern) : unmatchedName(pattern))
                        .ifPresent(why -> mistakes.add(pattern + why));
            }
        }
        for (TablePattern pattern : types.lifted()) {
            needlessException(pattern).ifPresent(why -> mistakes.add("!" + pattern + why));
        }
        return mistakes;
    }

    /**
     * A message for each wildcard that matches no table, but misses one by a single letter.
     *
     * @param isNew whether a table has not been exported before. Stopping an export of the others would protect nothing.
     */
    public List<String> misspeltWildcards(Predicate<TableName> isNew) {
        List<TableName> unconfirmed = choice.ordinary().stream()
                .filter(isNew)
                .filter(table -> types.lifted().stream()
                        .allMatch(lifted -> lifted.select(List.of(table)).isEmpty()))
                .toList();
        return choice.unknownExcluded().stream()
                .flatMap(pattern -> nearlyMatched(pattern, unconfirmed).stream()
                        .limit(1)
                        .map(table -> pattern + ", which matches no table, but nearly matches " + table
                                + ". Correct it, or add !" + table + " if that table is to be exported."))
                .toList();
    }

    /** Short words and digits are left alone, since there a different character usually means a different table. */
    private static Set<TableName> nearlyMatched(TablePattern pattern, Collection<TableName> names) {
        String text = pattern.text();
        long letters = unqualified(pattern).chars().filter(Character::isLetter).count();
        Set<TableName> matched = new TreeSet<>();
        if (!pattern.glob() || letters < 5 || text.length() > LONGEST_NAME) {
            return matched;
        }
        List<String> variants = new ArrayList<>();
        for (int i = text.lastIndexOf('.') + 1; i < text.length(); i++) {
            String before = text.substring(0, i);
            char letter = text.charAt(i);
            String after = text.substring(i + 1);
            if (Character.isLetter(letter) && letters > 5) {
                variants.add(before + after);
                variants.add(before + "?" + after);
            }
            if (Character.isLetter(letter) && !after.isEmpty() && Character.isLetter(after.charAt(0))) {
                variants.add(before + letter + "?" + after);
                variants.add(before + after.charAt(0) + letter + after.substring(1));
            }
        }
        variants.forEach(variant -> matched.addAll(new TablePattern(variant).select(names)));
        return matched;
    }

    private Optional<String> unmatchedName(TablePattern pattern) {
        boolean redundant = TableSelection.DEFAULT_EXCLUSIONS.stream()
                        .anyMatch(byDefault -> byDefault.matchesText(unqualified(pattern)))
                && choice.ordinary().stream()
                        .noneMatch(table -> TableNameSuggestion.similar(table.name(), unqualified(pattern)));
        return redundant
                ? Optional.empty()
                : Optional.of(", but the source has no such table."
                        + TableNameSuggestion.suggestion(pattern.text(), tables)
                        + (ORDINARY.matcher(pattern.text()).matches()
                                ? " A view needs no exclusion, since its rows are never exported. For a table that may"
                                        + " not exist yet, or that this user cannot see, use a wildcard: " + pattern
                                        + "*"
                                : " Put commas between names."));
    }

    /** A wildcard may be meant for a future table, so it is rejected only if it looks like a mistake. */
    private Optional<String> unmatchedWildcard(TablePattern pattern) {
        if (!ORDINARY.matcher(pattern.text()).matches()) {
            return Optional.of(", which matches no table. Put commas between names, and use only * and ? as wildcards."
                    + " If a future table's name has a space or a symbol, write ? for it.");
        }
        String name = unqualified(pattern);
        String schema = StringUtils.substringBeforeLast(pattern.text(), ".");
        if (name.equals(pattern.text())
                || new TablePattern(schema).glob()
                || tables.stream().anyMatch(table -> table.name().schema().equalsIgnoreCase(schema))) {
            return Optional.empty();
        }
        // Such as biling.*, shop.audit_* on MySQL, or the regular expression audit_.*
        return new TablePattern(name)
                .select(choice.ordinary()).stream()
                        .filter(table -> !name.equals("*")
                                || table.schema().isEmpty()
                                || TableNameSuggestion.similar(table.schema(), schema)
                                || new TablePattern(schema + "*").matchesText(table.name()))
                        .findFirst()
                        .map(table -> ", but the source has no table in a schema " + schema + ", and " + table
                                + " would be exported. Correct the schema or leave it out. For a schema that may not"
                                + " exist yet, use a wildcard: " + schema + "*." + name);
    }

    private Optional<String> needlessException(TablePattern pattern) {
        Set<TableName> named = pattern.selectWithDescendants(tables);
        if (named.isEmpty()) {
            return pattern.glob()
                    ? Optional.empty()
                    : Optional.of(", but the source has no such table."
                            + TableNameSuggestion.suggestion(pattern.text(), tables)
                            + " For a table that may not exist yet, use a wildcard: !" + pattern + "*");
        }
        Set<TableName> withoutExceptions = new TableSelection(List.of(), types.excluded(), List.of())
                .choose(tables)
                .chosen();
        boolean forDefaults =
                TableSelection.DEFAULT_EXCLUSIONS.stream().anyMatch(byDefault -> pattern.matchesText(byDefault.text()));
        boolean confirms = choice.unknownExcluded().stream()
                .anyMatch(excluded -> !nearlyMatched(excluded, named).isEmpty());
        return forDefaults
                        || confirms
                        || !withoutExceptions.containsAll(named)
                        || Collections.disjoint(named, choice.chosen())
                ? Optional.empty()
                : Optional.of(", but nothing excludes " + named.iterator().next()
                        + ". The ! lifts an exclusion: remove it to leave the table out, or remove the entry.");
    }

    private static String unqualified(TablePattern pattern) {
        return pattern.text().substring(pattern.text().lastIndexOf('.') + 1);
    }
}
