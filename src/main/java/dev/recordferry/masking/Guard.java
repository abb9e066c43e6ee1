package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds what may not leave until someone has decided about it. */
final class Guard {
    private static final String UNMASKED = "were masked in the last run";
    private static final String NEW = "are new or renamed since the last run";
    private static final String MEMBER = "have members that are new or undecided";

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

    /** A line that is missing. Its rule is null if nothing but the column's name and type says which to take. */
    private record Missing(
            Table table,
            Column column,
            String path,
            @Nullable String rule,
            String why) {
        ColumnName name() {
            return new ColumnName(table.name(), column.name());
        }
    }

    /**
     * @param withholding whether undecided columns and members are withheld, and so stop nothing
     * @param suggested whether the user has just been given their lines
     */
    List<String> problems(boolean withholding, boolean suggested) {
        List<Missing> missing = missing().stream()
                .filter(line -> !withholding || !(line.why().equals(MEMBER) || decisions.undecided(line.name())))
                .toList();
        if (missing.isEmpty()) {
            return List.of();
        } else if (suggested) {
            return List.of("No rule yet for "
                    + Wording.count(
                            missing.stream().map(Missing::name).distinct().count(), "column")
                    + ". Add the lines above.");
        }
        Map<String, StringJoiner> byReason = new LinkedHashMap<>();
        missing.forEach(line -> byReason.computeIfAbsent(
                        line.why(), why -> new StringJoiner("\n", "These columns " + why + Advice.ADD_LINES, ""))
                .add(
                        line.rule() == null
                                ? advice.decision(line.table(), line.column())
                                : advice.line(line.name(), line.path(), line.rule())));
        return Stream.concat(
                        byReason.values().stream().map(StringJoiner::toString),
                        Stream.of(
                                "`check` suggests rules from the values too, and `check --write-masks` adds them to the maskFile."))
                .toList();
    }

    /** These suggestions, with the last run's rules where lines have gone, and with lines for undecided members. */
    List<Suggestion> complete(List<Suggestion> guessed) {
        List<Suggestion> lines = new ArrayList<>(guessed);
        List<Missing> known =
                missing().stream().filter(line -> line.rule() != null).toList();
        known.forEach(line -> lines.removeIf(guess -> line.path().isEmpty()
                ? StringUtils.substringBefore(guess.key(), '/')
                        .equals(line.name().inSettings())
                : guess.key()
                        .equalsIgnoreCase(line.name().inSettings() + line.path().replace(" ", "\\ "))));
        known.forEach(line -> lines.add(new Suggestion(
                line.table().name(),
                line.name().inSettings() + line.path().replace(" ", "\\ "),
                requireNonNull(line.rule()),
                line.why().equals(MEMBER) ? "a member that has no line" : "as in the last run")));
        return lines;
    }

    private List<Missing> missing() {
        List<Missing> missing = new ArrayList<>();
        for (Table table : source.tables()) {
            for (Column column : table.columns()) {
                ColumnName name = new ColumnName(table.name(), column.name());
                boolean undecided = decisions.undecided(name);
                List<AppliedMask> dropped = earlierMasks(table, column).stream()
                        .filter(mask -> undecided
                                || decisions.decided(name)
                                || (mask.group() != null && !decisions.leftToTarget(name)))
                        .filter(mask -> (undecided && mask.group() == null) || !stillDecided(name, mask))
                        .toList();
                dropped.forEach(mask -> missing.add(new Missing(table, column, mask.path(), mask.rule(), UNMASKED)));
                if (undecided && dropped.stream().allMatch(mask -> mask.group() != null)) {
                    boolean known = last == null || last.had(last.catalog().table(table.name()), column);
                    missing.add(new Missing(table, column, "", null, known ? "need a decision" : NEW));
                }
                undecidedMembers(table, column).stream()
                        .filter(path -> dropped.stream().noneMatch(mask -> MaskPaths.covers(mask.path(), path)))
                        .forEach(path -> missing.add(new Missing(table, column, path, erasing(column, path), MEMBER)));
            }
        }
        return missing;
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

    /**
     * The members of a decided composite column that still need a line, without those below them. A {@code keep} above a
     * member holds for it only if the last run had that member, or if it is a blanket for new columns too.
     */
    List<String> undecidedMembers(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        SortedMap<String, Entries.Match> lines = decisions.own(name);
        if (column.type().kind() != DataType.Kind.OTHER
                || !decisions.decided(name)
                || lines.isEmpty()
                || decisions.leftToTarget(name)) {
            return List.of();
        }
        Set<String> known = knownMembers(table, column);
        List<String> found = new ArrayList<>();
        MaskPaths.members(column, source).forEach((path, member) -> {
            boolean isNew = !known.contains(path) && known.contains(StringUtils.substringBeforeLast(path, "/"));
            boolean decided = member.column().type().holds(DataType.Kind.BOOLEAN)
                    || MaskPaths.masked(decisions.masks(name), path)
                    || lines.entrySet().stream()
                            .anyMatch(line -> MaskPaths.depth(line.getKey()) >= MaskPaths.depth(path)
                                    ? MaskPaths.covers(path, line.getKey()) || MaskPaths.covers(line.getKey(), path)
                                    : MaskPaths.covers(line.getKey(), path)
                                            && (!isNew
                                                    || (line.getValue().keeps()
                                                            && line.getValue().columnGlob())));
            if (!decided && found.stream().noneMatch(above -> MaskPaths.covers(above, path))) {
                found.add(path);
            }
        });
        return found;
    }

    /** The rule that leaves nothing of a member. */
    String erasing(Column column, String path) {
        return requireNonNull(MaskPaths.members(column, source).get(path)).nullable() ? Rules.NULL : Rules.BLANK;
    }

    /** The paths in a column that the last run had decided, among them the empty one. */
    private Set<String> knownMembers(Table table, Column column) {
        Set<String> known = new HashSet<>();
        if (last != null) {
            Catalog earlier = last.catalog();
            last.catalog()
                    .table(table.name())
                    .flatMap(old -> old.column(column.name()))
                    .ifPresent(old -> {
                        known.add("");
                        known.addAll(MaskPaths.members(old, earlier).keySet());
                    });
            last.masksOf(table.name()).stream()
                    .filter(mask ->
                            mask.column().equals(column.name()) && mask.rule().equals(AppliedMask.UNDECIDED))
                    .forEach(mask -> known.removeIf(path -> MaskPaths.covers(mask.path(), path)));
        }
        return known;
    }

    /** The masking rules that lines gave this very column in the last run. */
    private List<AppliedMask> earlierMasks(Table table, Column column) {
        return last == null || !last.had(last.catalog().table(table.name()), column)
                ? List.of()
                : last.masksOf(table.name()).stream()
                        .filter(mask -> mask.column().equals(column.name())
                                && !Set.of(Rules.KEEP, TableMask.WITHHELD, AppliedMask.UNDECIDED)
                                        .contains(mask.rule()))
                        .toList();
    }

    /** Whether some line decides about what this mask hid. For a row group, a plain {@code keep} is not enough. */
    private boolean stillDecided(ColumnName name, AppliedMask mask) {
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
}
