package dev.recordferry.masking;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Mask;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what may not leave until someone has decided about it. */
final class Guard {
    private static final String UNMASKED = "were masked in the last run";
    private static final String NEW = "are new or renamed since the last run";

    private final Decisions decisions;
    private final Advice advice;
    private final Catalog source;
    private final @Nullable LastRun last;

    /** @param last null if no run had masks yet */
    Guard(Decisions decisions, Advice advice, Catalog source, @Nullable LastRun last) {
        this.decisions = decisions;
        this.advice = advice;
        this.source = source;
        this.last = last;
    }

    /** @param withholding whether undecided columns and members are withheld, and so stop nothing */
    List<String> problems(boolean withholding) {
        Map<String, List<String>> lines = new LinkedHashMap<>();
        for (Table table : source.tables()) {
            for (Column column : table.columns()) {
                ColumnName name = new ColumnName(table.name(), column.name());
                boolean undecided = decisions.undecided(name);
                if (undecided && withholding) {
                    continue;
                }
                List<String> dropped = earlierMasks(table, column).stream()
                        .filter(mask -> mask.group() == null
                                ? undecided || (decisions.decided(name) && !stillDecided(name, mask))
                                : !undecided && !stillDecided(name, mask))
                        .map(mask -> advice.line(name, mask.path(), mask.rule()))
                        .toList();
                dropped.forEach(line -> add(lines, UNMASKED, line));
                if (undecided && dropped.isEmpty()) {
                    boolean known = last == null || last.had(last.catalog().table(table.name()), column);
                    add(lines, known ? "need a decision" : NEW, advice.decision(table, column));
                }
                if (!withholding) {
                    newMembers(table, column).forEach(path -> add(lines, NEW, advice.line(name, path, Rules.NULL)));
                }
            }
        }
        List<String> problems = new ArrayList<>();
        lines.forEach(
                (why, found) -> problems.add("These columns " + why + Advice.ADD_LINES + String.join("\n", found)));
        if (!problems.isEmpty()) {
            problems.add(
                    "`check` suggests rules from the values too, and `check --write-masks` adds them to the maskFile.");
        }
        return problems;
    }

    /** Names what the last run masked and a wider {@code keep}, which may have been there all along, now lets leave. */
    Stream<String> notices(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        Entries.Match whole = decisions.own(name).get("");
        return whole == null || !whole.keeps()
                ? Stream.empty()
                : earlierMasks(table, column).stream()
                        .filter(mask -> mask.group() == null
                                && !MaskPaths.masked(decisions.masks(name), mask.path())
                                && (mask.path().isEmpty()
                                        ? !whole.exact() && !decisions.masked(name)
                                        : !decisions.own(name).containsKey(mask.path())))
                        .map(mask -> name + mask.path() + " was masked in the last run, and now leaves unmasked under "
                                + whole.entry().key() + ".");
    }

    /** The members that a composite column has gained and that no line decides, without those below them. */
    List<String> newMembers(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        if (last == null || decisions.own(name).isEmpty() || decisions.leftToTarget(name)) {
            return List.of();
        }
        List<String> now = new Members(source).paths(column.type().sql());
        Optional<Column> earlier = last.catalog().table(table.name()).flatMap(old -> old.column(column.name()));
        Entries.Match whole = decisions.own(name).get("");
        if (now.isEmpty() || earlier.isEmpty() || (whole != null && whole.keeps() && whole.columnGlob())) {
            return List.of();
        }
        Set<String> known = new HashSet<>(
                new Members(last.catalog()).paths(earlier.get().type().sql()));
        last.masksOf(table.name()).stream()
                .filter(mask -> mask.column().equals(column.name())
                        && mask.rule().equals(Mask.UNDECIDED)
                        && !mask.path().isEmpty())
                .forEach(mask -> known.remove(mask.path()));
        return now.stream()
                .filter(path -> !known.contains(path))
                .filter(path -> path.lastIndexOf('/') == 0 || known.contains(path.substring(0, path.lastIndexOf('/'))))
                .filter(path -> !MaskPaths.masked(decisions.masks(name), path)
                        && decisions.own(name).keySet().stream()
                                .noneMatch(line ->
                                        MaskPaths.covers(line, path) && MaskPaths.depth(line) == MaskPaths.depth(path)))
                .toList();
    }

    /** The masking rules that lines gave this very column in the last run. */
    private List<Mask> earlierMasks(Table table, Column column) {
        return last == null || !last.had(last.catalog().table(table.name()), column)
                ? List.of()
                : last.masksOf(table.name()).stream()
                        .filter(mask -> mask.column().equals(column.name())
                                && !Set.of(Rules.KEEP, TableMask.WITHHELD, Mask.UNDECIDED)
                                        .contains(mask.rule()))
                        .toList();
    }

    /** Whether some line decides about what this mask hid. For a row group, a plain {@code keep} is not enough. */
    private boolean stillDecided(ColumnName name, Mask mask) {
        String path = mask.withoutGroup().path();
        if (mask.group() != null) {
            SortedMap<String, String> rules = decisions.groupRules(name).get(mask.group());
            return MaskPaths.masked(decisions.masks(name), path)
                    || (rules != null && rules.keySet().stream().anyMatch(line -> MaskPaths.covers(line, path)));
        }
        return Stream.concat(
                        decisions.masks(name).keySet().stream(),
                        decisions.lineage(name).stream().flatMap(member -> decisions.own(member).keySet().stream()))
                .anyMatch(line -> MaskPaths.covers(line, path));
    }

    private static void add(Map<String, List<String>> lines, String reason, String line) {
        lines.computeIfAbsent(reason, first -> new ArrayList<>()).add(line);
    }
}
