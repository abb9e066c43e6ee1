package dev.recordferry.masking;

import dev.recordferry.model.Column;
import dev.recordferry.model.Mask;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds the columns that may not leave until someone has decided about them. */
final class Guard {
    private final Decisions decisions;
    private final Advice advice;
    private final @Nullable LastRun last;
    private final Map<String, List<String>> lines = new LinkedHashMap<>();

    /** @param last null if no run had masks yet */
    Guard(Decisions decisions, Advice advice, @Nullable LastRun last) {
        this.decisions = decisions;
        this.advice = advice;
        this.last = last;
    }

    /** @param withheld its generated columns that are sent as NULL */
    void inspect(Table table, Set<String> withheld) {
        Optional<Table> earlier =
                last == null ? Optional.empty() : last.catalog().table(table.name());
        for (Column column : table.columns()) {
            ColumnName name = new ColumnName(table.name(), column.name());
            if (withheld.contains(column.name())) {
                continue;
            }
            boolean decided = decisions.decided(name);
            if (last == null) {
                if (!decided && !Hints.of(table, column).isEmpty()) {
                    add("have names that say they are personal or secret", advice.decision(table, column));
                }
            } else if (last.had(earlier, column)) {
                last.masksOf(table.name()).stream()
                        .filter(mask -> mask.column().equals(column.name()) && !released(mask, name, column))
                        .forEach(mask -> add(
                                "were masked in the last run",
                                mask.rule().equals(TableMask.WITHHELD)
                                        ? advice.decision(table, column)
                                        : advice.line(name, mask.path(), mask.rule())));
            } else if (!decided) {
                add("are new or renamed since the last run", advice.decision(table, column));
            }
        }
    }

    List<String> problems() {
        return lines.entrySet().stream()
                .map(found ->
                        "These columns " + found.getKey() + Advice.ADD_LINES + String.join("\n", found.getValue()))
                .toList();
    }

    /** Whether some line now decides about what this mask hid. A key that is kept takes its references along, but not the reverse. */
    private boolean released(Mask mask, ColumnName name, Column column) {
        return mask.rule().equals(Rules.KEEP)
                || (mask.rule().equals(TableMask.WITHHELD) && column.generated() != null)
                || Stream.concat(
                                decisions.masks(name).keySet().stream(),
                                decisions.lineage(name).stream()
                                        .flatMap(member -> decisions.own(member).keySet().stream()))
                        .anyMatch(path -> covers(path, mask.path()));
    }

    private static boolean covers(String path, String other) {
        String[] steps = StringUtils.split(path, '/');
        String[] others = StringUtils.split(other, '/');
        return steps.length <= others.length
                && IntStream.range(0, steps.length).allMatch(i -> PathProgress.matches(steps[i], others[i]));
    }

    private void add(String reason, String line) {
        lines.computeIfAbsent(reason, first -> new ArrayList<>()).add(line);
    }
}
