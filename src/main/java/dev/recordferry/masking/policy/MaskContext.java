package dev.recordferry.masking.policy;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.SettingsException;
import dev.recordferry.masking.rules.Rules;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.TableListing;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings and state that {@code ColumnMasks} and {@code FieldMasks} both use, and the problems found so far.
 *
 * @param key the prefix of the exporter's settings
 * @param groups the conditions of the row groups, by table and group
 */
public record MaskContext(
        MaskSettings masks,
        String key,
        @Nullable LastRun last,
        Rules rules,
        Map<TableName, SortedMap<String, String>> groups,
        Set<String> problems) {
    private static final int SUMMARY_LINES = 13;

    public static MaskContext of(ExporterSettings settings, List<TableListing> all, @Nullable LastRun last) {
        MaskSettings masks = settings.masks();
        String key = settings.pipeline().key();
        Map<TableName, SortedMap<String, String>> groups = new HashMap<>();
        masks.groups()
                .forEach((group, conditions) -> conditions.resolve(all).forEach((table, condition) -> {
                    var ofTable = groups.computeIfAbsent(table, first -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
                    ofTable.put(group, condition.value());
                }));
        Set<String> problems = new LinkedHashSet<>();
        Secret secret = masks.secret();
        if (secret == null && masks.enabled()) {
            problems.add("Masks need a secret. Put one from `openssl rand -hex 32` into the environment, and add:\n  "
                    + key + ".maskSecret={{env:MASK_SECRET}}");
        }
        // Without a secret nothing is masked, but rules are still validated against columns.
        Rules rules = new Rules(secret == null ? UUID.randomUUID().toString() : secret.value(), masks.locale());
        return new MaskContext(masks, key, last, rules, groups, problems);
    }

    /** Null if no run had masks yet. */
    public @Nullable LastRun lastEnforced() {
        return last != null && last.enforced() ? last : null;
    }

    public boolean enforced() {
        return masks.enabled() || lastEnforced() != null;
    }

    public SortedMap<String, String> groupsOf(TableName table) {
        return groups.getOrDefault(table, Collections.emptySortedMap());
    }

    public void problem(String text) {
        problems.add(text);
    }

    public void requireNoProblems() {
        if (!problems.isEmpty()) {
            throw refusal(problems);
        }
    }

    private static SettingsException refusal(Collection<String> problems) {
        return refusal(problems, problems);
    }

    /**
     * The error for these problems.
     *
     * @param safe the same problems without the keys of documents, which are data
     */
    public static SettingsException refusal(Collection<String> problems, Collection<String> safe) {
        return new SettingsException(Problem.of("The masks are incomplete or invalid, so nothing is exported")
                .list(safe.stream().map(MaskContext::shorten).toList(), List.copyOf(problems)));
    }

    /** A first export may lack thousands of lines, which would hide the other problems in a summary. */
    private static String shorten(String problem) {
        List<String> lines = problem.lines().toList();
        return lines.size() <= SUMMARY_LINES
                ? problem
                : String.join("\n", lines.subList(0, SUMMARY_LINES)) + "\n  and "
                        + Wording.count((long) lines.size() - SUMMARY_LINES, "more line");
    }

    /** Empty if the table has no withheld column or field. */
    public static Optional<String> withheldNotice(TableName table, Stream<String> withheld) {
        return withheld.map(name -> table + "." + name)
                .reduce((some, next) -> some + ", " + next)
                .map(names -> "Withheld until there is a rule: " + names + ". `check` suggests lines.");
    }
}
