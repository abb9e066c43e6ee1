package dev.recordferry.masking;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What masks of columns and masks of fields both start from, and the problems that either has found. */
final class Groundwork {
    private final ExporterSettings settings;
    private final @Nullable LastRun last;
    private final Rules rules;
    private final Map<TableName, SortedMap<String, String>> groups = new HashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();

    Groundwork(ExporterSettings settings, List<TableListing> all, @Nullable LastRun last) {
        this.settings = settings;
        this.last = last;
        settings.masks()
                .groups()
                .forEach((group, conditions) -> conditions
                        .resolve(all)
                        .forEach((table, entry) -> groups.computeIfAbsent(
                                        table, first -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
                                .put(group, entry.value())));
        Secret secret = settings.masks().secret();
        if (secret == null && settings.masks().enabled()) {
            problems.add("Masks need a secret. Put one from `openssl rand -hex 32` into the environment, and add:\n  "
                    + key() + ".maskSecret={{env:MASK_SECRET}}");
        }
        // With no secret nothing is masked, but rules are still tried on columns.
        rules = new Rules(
                secret == null ? UUID.randomUUID().toString() : secret.value(),
                settings.masks().locale());
    }

    MaskSettings masks() {
        return settings.masks();
    }

    /** How the exporter's settings begin. */
    String key() {
        return settings.pipeline().key();
    }

    @Nullable
    LastRun last() {
        return last;
    }

    /** Null if no run had masks yet. */
    @Nullable
    LastRun lastGuarded() {
        return last != null && last.guarded() ? last : null;
    }

    boolean guarded() {
        return masks().enabled() || lastGuarded() != null;
    }

    /** The conditions of a table's row groups, by name. */
    SortedMap<String, String> groupsOf(TableName table) {
        return groups.getOrDefault(table, Collections.emptySortedMap());
    }

    Rules rules() {
        return rules;
    }

    Set<String> problems() {
        return problems;
    }

    void requireNoProblems() {
        if (!problems.isEmpty()) {
            throw refusal(problems);
        }
    }

    static SettingsException refusal(Collection<String> problems) {
        return new SettingsException(
                "The masks are not in order, so nothing is exported.\n" + String.join("\n", problems));
    }
}
