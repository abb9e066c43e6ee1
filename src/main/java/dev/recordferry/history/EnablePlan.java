package dev.recordferry.history;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out what enabling sets up, from the table as it is, the setup before, and what the user asks for. */
final class EnablePlan {
    /** Columns that the user did not exclude, but that may be excluded ones under a new name. */
    final Set<String> suspects = new LinkedHashSet<>();

    private final TrackedTable table;
    private final Set<String> excluded = new HashSet<>();
    private final Map<String, String> renamed = new TreeMap<>();

    /** Columns that the setup before knew, by their present names. */
    private final Map<String, HistorySetup.Member> known = new HashMap<>();

    private List<String> earlierKey = List.of();

    EnablePlan(TrackedTable table, @Nullable SetupTimeline earlier, HistoryCommands.Options options) {
        this.table = table;
        if (earlier != null) {
            inherit(earlier, options.renamed());
        }
        suspects.removeAll(columns(options.include()));
        excluded.addAll(suspects);
        excluded.removeAll(columns(options.include()));
        for (String column : columns(options.exclude())) {
            if (table.key().contains(column)) {
                throw new SettingsException(table.name() + "." + column
                        + " is part of the key, which every entry holds, so it cannot be excluded.");
            }
            excluded.add(column);
            suspects.remove(column);
        }
        excluded.addAll(table.derivedFrom(excluded));
    }

    private void inherit(SetupTimeline earlier, Map<String, String> stated) {
        SetupTimeline.Step step = earlier.latest();
        HistorySetup before = step.setup();
        known.putAll(earlier.members(step, table));
        stated.forEach((from, to) -> NameResolver.match(before.names(), from)
                .ifPresent(old -> NameResolver.match(table.names(), to).ifPresent(now -> {
                    known.values().removeIf(member -> member.name().equals(old));
                    known.put(now, before.columns().get(before.names().indexOf(old)));
                })));
        known.forEach((now, member) -> {
            if (!now.equals(member.name())) {
                renamed.put(member.name(), now);
            }
            if (member.excluded()) {
                excluded.add(now);
            }
        });
        excluded.addAll(before.names(true));
        earlierKey = before.key().stream()
                .map(column -> renamed.getOrDefault(column, column))
                .toList();
        if (SetupTimeline.numbered(step.note(), table)) {
            return;
        }
        // Nothing tells a rename from a drop and an add, so what may be an excluded column stays out.
        List<String> added = table.names().stream()
                .filter(name -> !known.containsKey(name) && !table.key().contains(name))
                .toList();
        for (int i = 0; i < before.columns().size(); i++) {
            HistorySetup.Member member = before.columns().get(i);
            if (member.excluded() && !known.containsValue(member)) {
                TrackedTable.Field heir =
                        table.fields().get(Math.min(i, table.fields().size() - 1));
                boolean aloneGone = known.size() == before.columns().size() - 1;
                suspects.addAll(
                        aloneGone && added.contains(heir.name()) && heir.type().equals(member.type())
                                ? List.of(heir.name())
                                : added);
            }
        }
    }

    private List<String> columns(List<String> typed) {
        return typed.stream()
                .flatMap(name -> NameResolver.match(table.names(), name).stream())
                .toList();
    }

    /** Whether the setup before had the same columns for its key. */
    boolean sameKey() {
        return earlierKey.equals(table.key());
    }

    List<String> added() {
        return table.names().stream().filter(name -> !known.containsKey(name)).toList();
    }

    List<String> gone(HistorySetup before) {
        return before.columns().stream()
                .filter(member -> !known.containsValue(member))
                .map(HistorySetup.Member::name)
                .toList();
    }

    HistorySetup setup(boolean continues) {
        return new HistorySetup(
                HistorySetup.FORMAT,
                table.name().schema(),
                table.name().name(),
                table.key(),
                table.fields().stream()
                        .map(field -> new HistorySetup.Member(
                                field.name(),
                                field.type(),
                                excluded.contains(field.name()) && !table.key().contains(field.name()),
                                field.is(TrackedTable.Trait.CASCADED)))
                        .toList(),
                renamed,
                continues && sameKey());
    }
}
