package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.MaskSettings;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Listing;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.UserType;
import dev.recordferry.model.Words;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Masks for tables, whose definitions list their columns. */
final class ColumnMasks implements Masks {
    private final Groundwork groundwork;
    private final Catalog source;
    private final @Nullable LastRun last;
    private final Rules rules;
    private final Decisions decisions;
    private final Advice advice;
    private final Map<TableName, TableMask> tables = new LinkedHashMap<>();
    private final Set<String> problems;

    ColumnMasks(Groundwork groundwork, List<Listing> all, Catalog source) {
        this.groundwork = groundwork;
        this.source = source;
        this.last = groundwork.last();
        this.rules = groundwork.rules();
        this.problems = groundwork.problems();
        Entries entries = new Entries(groundwork.masks(), all, source);
        decisions = new Decisions(entries, source);
        advice = new Advice(groundwork.key(), new Fitting(rules, decisions, source));
        entries.unmatched()
                .forEach(entry -> problems.add(
                        entry.key() + " matches nothing" + whyNot(entry, all) + " Mend the line or remove it."));
        problems.addAll(decisions.conflicts());
        Guard guard = new Guard(decisions, advice, groundwork.lastGuarded());
        for (Table table : source.tables()) {
            tables.put(table.name(), plan(table, guard));
        }
        problems.addAll(guard.problems());
    }

    @Override
    public void requireSound(Function<Table, LineReader> rows) {
        if (problems.isEmpty()) {
            NewPaths paths = new NewPaths(groundwork.key());
            tables.forEach((name, mask) -> paths.look(mask, last == null ? List.of() : last.masksOf(name), rows));
            problems.addAll(paths.problems());
        }
        groundwork.requireNoProblems();
    }

    @Override
    public boolean guarded() {
        return groundwork.guarded();
    }

    @Override
    public TableMask of(TableName table) {
        return requireNonNull(tables.get(table));
    }

    @Override
    public Catalog catalog() {
        Set<TableName> telling = new HashSet<>();
        for (Table table : source.tables()) {
            table.columns().stream()
                    .filter(column -> !decisions
                            .masks(new ColumnName(table.name(), column.name()))
                            .isEmpty())
                    .map(Column::sequence)
                    .filter(Objects::nonNull)
                    .forEach(telling::add);
        }
        List<UserType> relaxed = tables.values().stream()
                .flatMap(mask -> mask.relaxed().stream())
                .toList();
        return new Catalog(
                source.engine(),
                tables.values().stream().map(TableMask::table).toList(),
                source.types().stream()
                        .map(type -> relaxed.contains(type)
                                ? new UserType(type.name(), type.kind(), type.definition(), List.of())
                                : type)
                        .toList(),
                source.sequences().stream()
                        .map(sequence -> telling.contains(sequence.name()) ? sequence.withoutValue() : sequence)
                        .toList());
    }

    @Override
    public boolean outdatesRuns() {
        return last != null
                && guarded()
                && tables.values().stream().anyMatch(mask -> outdates(mask, requireNonNull(last)));
    }

    @Override
    public List<String> suggest(TableName table, List<byte[]> sample) {
        return new Suggestions(decisions, advice).of(of(table).table(), sample);
    }

    /** A mask on something new outdates nothing, unless that may be something old under another name. */
    private boolean outdates(TableMask mask, LastRun run) {
        Table table = mask.table();
        Set<String> changed = mask.changedSince(run.masksOf(table.name()));
        if (changed.isEmpty()) {
            return false;
        }
        return run.catalog()
                .table(table.name())
                .map(earlier -> earlier.columnNames().stream()
                        .anyMatch(column ->
                                changed.contains(column) || table.column(column).isEmpty()))
                .orElseGet(() -> run.hadOthersThan(tables.keySet()));
    }

    private TableMask plan(Table table, Guard guard) {
        Map<String, ColumnMask> masks = new LinkedHashMap<>();
        Set<String> withheld = new HashSet<>();
        for (Column column : table.columns()) {
            ColumnName name = new ColumnName(table.name(), column.name());
            if (!decisions.masks(name).isEmpty()) {
                fit(table, column).ifPresent(mask -> masks.put(column.name(), mask));
            } else if (readsMasked(table, column, new HashSet<>())) {
                withheld.add(column.name());
                if (table.key().contains(column.name()) || decisions.joined(name)) {
                    problems.add(name
                            + " is computed from a masked column, and as part of a key it cannot be left to the target. "
                            + remedy(name, Hints.of(table, column), "Exclude the table."));
                }
            }
        }
        if (guarded()) {
            guard.inspect(table, withheld);
        }
        List<UserType> relaxed = table.columns().stream()
                .filter(column -> masks.containsKey(column.name()) || withheld.contains(column.name()))
                .flatMap(column -> UserTypes.of(column, source).ofKind(UserType.Kind.DOMAIN))
                .filter(domain -> !domain.members().isEmpty())
                .distinct()
                .toList();
        return new TableMask(table, MaskedDefinition.of(table, masks, withheld), masks, relaxed, rules);
    }

    private Optional<ColumnMask> fit(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        SortedMap<String, String> byPath = decisions.masks(name);
        try {
            return Optional.of(advice.fitting().fit(table, column, byPath));
        } catch (Unsuited unsuited) {
            ColumnName named = decisions.family(name).stream()
                    .filter(member -> decisions.table(member.table()).isPresent()
                            && !decisions.own(member).isEmpty())
                    .findFirst()
                    .orElse(name);
            problems.add(name + " cannot take " + String.join(", ", byPath.values())
                    + (named.equals(name) ? "" : ", which it shares with " + named) + ": " + unsuited.why() + ". "
                    + remedy(
                            named,
                            Hints.of(table, column),
                            "Try value(x), write keep if its values may leave, or exclude the table."));
            return Optional.empty();
        }
    }

    private String remedy(ColumnName name, List<String> wishes, String otherwise) {
        return advice.masking(name, wishes)
                .map(line -> "This rule fits:\n" + line)
                .orElse(otherwise);
    }

    private boolean readsMasked(Table table, Column column, Set<String> seen) {
        return column.inputs().stream()
                .filter(seen::add)
                .anyMatch(input ->
                        !decisions.masks(new ColumnName(table.name(), input)).isEmpty()
                                || readsMasked(table, table.column(input).orElseThrow(), seen));
    }

    private String whyNot(MaskSettings.Entry entry, List<Listing> all) {
        Set<TableName> named = entry.tables().selectWithHeirs(all);
        if (named.isEmpty()) {
            return all.stream()
                    .filter(table -> !entry.tables().select(table.partitions()).isEmpty())
                    .findFirst()
                    .map(table -> ": a partition takes the masks of its table, " + table.name() + ".")
                    .orElse(": the source has no table " + entry.tables() + ".");
        }
        return source.table(named.iterator().next())
                .filter(table -> named.size() == 1)
                .map(table -> ": " + table.name() + " has only " + Words.list(table.columnNames()) + ".")
                .orElse(": no exported table has such a column.");
    }
}
