package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.SettingsException;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An exporter's masks, held against one snapshot's tables and the last run. */
public final class Masks {
    private final ExporterSettings settings;
    private final Catalog source;
    private final @Nullable LastRun last;
    private final Rules rules;
    private final Decisions decisions;
    private final Advice advice;
    private final Map<TableName, TableMask> tables = new LinkedHashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();

    /**
     * Notes what is wrong without throwing, so that {@code check} can go on. An export must call {@link #requireSound}.
     *
     * @param all the source's tables, exported or not
     * @param source those that are exported, with their keys
     * @param last null if the bucket has no run
     */
    public Masks(ExporterSettings settings, List<Listing> all, Catalog source, @Nullable LastRun last) {
        this.settings = settings;
        this.source = source;
        this.last = last;
        String key = settings.pipeline().key();
        Secret secret = settings.masks().secret();
        if (secret == null && !settings.masks().entries().isEmpty()) {
            problems.add("Masks need a secret. Put one from `openssl rand -hex 32` into the environment, and add:\n  "
                    + key + ".maskSecret={{env:MASK_SECRET}}");
        }
        // With no secret nothing is masked, but rules are still tried on columns.
        rules = new Rules(secret == null ? UUID.randomUUID().toString() : secret.value());
        Entries entries = new Entries(settings.masks(), all, source);
        decisions = new Decisions(entries, source);
        advice = new Advice(key, new Fitting(rules, decisions, source));
        entries.unmatched()
                .forEach(entry -> problems.add(
                        entry.key() + " matches nothing" + whyNot(entry, all) + " Mend the line or remove it."));
        problems.addAll(decisions.conflicts());
        Guard guard = new Guard(decisions, advice, last != null && last.guarded() ? last : null);
        for (Table table : source.tables()) {
            tables.put(table.name(), plan(table, guard));
        }
        problems.addAll(guard.problems());
    }

    /**
     * Throws, with all that is wrong, unless rows may leave.
     *
     * @param rows opens the unmasked rows of a table, in the given columns; they need not be read to the end
     */
    public void requireSound(Function<Table, LineReader> rows) {
        if (problems.isEmpty()) {
            NewPaths paths = new NewPaths(settings.pipeline().key());
            tables.forEach((name, mask) -> paths.look(mask, last == null ? List.of() : last.masksOf(name), rows));
            problems.addAll(paths.problems());
        }
        if (!problems.isEmpty()) {
            throw new SettingsException(
                    "The masks are not in order, so nothing is exported.\n" + String.join("\n", problems));
        }
    }

    /** Whether the exporter has masks, or had. From then on each new column needs a rule. */
    public boolean guarded() {
        return !settings.masks().entries().isEmpty() || (last != null && last.guarded());
    }

    public TableMask of(TableName table) {
        return requireNonNull(tables.get(table));
    }

    /** The definitions to read rows with, and to publish. */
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

    /** Whether the runs in the bucket may hold values that are now masked otherwise. */
    public boolean outdatesRuns() {
        return last != null
                && guarded()
                && tables.values().stream().anyMatch(mask -> outdates(mask, requireNonNull(last)));
    }

    /** Lines for the columns that look personal, by their names or by these unmasked rows, and have no rule. */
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
                .orElseGet(() -> !run.departed().isEmpty()
                        || !run.catalog().tables().stream().map(Table::name).allMatch(tables::containsKey));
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
