package dev.recordferry.masking;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code newColumns=withhold} sends for undecided columns: NULL, else a constant, else for a key or a unique column a
 * keyed hash. References go with their key.
 */
final class Withholding {
    private static final int TRIED_ROWS = 50;
    private static final String HASH = "hash";

    /** A check that lists a column's values, as an enum would. */
    private static final Pattern LIST = Pattern.compile("(?i)= ANY \\(|\\bIN ?\\(");

    private static final Pattern LABEL = Pattern.compile("'(\\p{Alpha}[\\p{Alpha}_]{0,19})'");

    private final Decisions decisions;
    private final Fitting fitting;
    private final Catalog source;
    private final Masks.Prober prober;
    private final Map<ColumnName, ColumnMask> masks = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    Withholding(Decisions decisions, Advice advice, Catalog source, Masks.Prober prober) {
        this.decisions = decisions;
        this.fitting = advice.fitting();
        this.source = source;
        this.prober = prober;
        Set<ColumnName> seen = new HashSet<>();
        for (Table table : source.tables()) {
            for (Column column : table.columns()) {
                ColumnName name = new ColumnName(table.name(), column.name());
                if (decisions.undecided(name) && !computable(table, column) && !seen.contains(name)) {
                    List<ColumnName> together = withFollowers(name);
                    seen.addAll(together);
                    try {
                        withhold(name, together);
                    } catch (Unsuited unsuited) {
                        problems.add(name + " has no rule, and cannot be withheld: " + unsuited.why()
                                + ". Give it a line, or exclude the table:\n" + advice.decision(table, column));
                    }
                }
            }
        }
    }

    Map<ColumnName, ColumnMask> masks() {
        return masks;
    }

    List<String> problems() {
        return problems;
    }

    /** Whether the target is to compute it from a withheld column. */
    private boolean computable(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        return !table.key().contains(column.name())
                && !decisions.joined(name)
                && decisions.reads(name, decisions::undecided);
    }

    private List<ColumnName> withFollowers(ColumnName name) {
        return decisions.family(name).stream()
                .filter(member -> decisions.table(member.table()).isPresent()
                        && decisions.lineage(member).stream()
                                .anyMatch(origin ->
                                        decisions.table(origin.table()).isPresent() && decisions.undecided(origin))
                        && (decisions.joined(member) || !decisions.decided(member)))
                .toList();
    }

    private void withhold(ColumnName name, List<ColumnName> together) {
        together.stream().filter(decisions::decided).findFirst().ifPresent(kept -> {
            throw new Unsuited(kept + " refers to it, and is kept");
        });
        boolean refersOut = together.stream()
                .anyMatch(member -> table(member).foreignKeys().stream()
                        .anyMatch(key -> key.columns().contains(member.column())
                                && together.stream()
                                        .noneMatch(parent -> parent.table().equals(key.references()))));
        boolean distinct = together.stream()
                .anyMatch(
                        member -> decisions.joined(member) || new Uniqueness(table(member)).binds(member.column(), ""));
        together.forEach(member -> Partitioning.requireSafe(table(member), member.column()));
        List<String> rules = new ArrayList<>(List.of(Rules.NULL));
        if (!distinct) {
            rules.add(Rules.BLANK);
            Stream.concat(alternatives(column(name)).stream(), labels(name))
                    .forEach(value -> rules.add("value(" + value + ")"));
        } else if (!refersOut) {
            rules.addAll(List.of(HASH, "email"));
        }
        rules.removeIf(
                rule -> !together.stream().allMatch(member -> fit(member, rule).isPresent()));
        boolean anyFits = !rules.isEmpty();
        together.forEach(member -> keepAccepted(member, rules));
        if (rules.isEmpty()) {
            throw new Unsuited(
                    anyFits
                            ? "its type and checks accept no placeholder"
                            : refersOut
                                    ? "it cannot be NULL, and a placeholder would break its foreign key"
                                    : "it cannot be NULL, and its type has no " + (distinct ? "unique " : "")
                                            + "placeholder");
        }
        for (ColumnName member : together) {
            ColumnMask mask = fit(member, rules.get(0)).orElseThrow();
            Masker masker = mask.masker();
            masks.put(
                    member,
                    new ColumnMask(
                            member.column(),
                            whole(AppliedMask.UNDECIDED),
                            new Masker(masker.mask(), masker.distinct(), rules.get(0) + masker.basis()),
                            mask.watched()));
        }
    }

    /** Constants for when a check refuses the blank value. Some may not suit the column. */
    private List<String> alternatives(Column column) {
        return switch (column.type().array()
                ? DataType.Kind.OTHER
                : column.type().kind()) {
            case BOOLEAN -> List.of("t");
            case INTEGER, DECIMAL, FLOAT -> List.of("1", "10", "100", "2000", "1000000", "0.5", "-1");
            case TEXT, PADDED_TEXT ->
                List.of(
                        "x",
                        "XX",
                        "XXX",
                        "withheld",
                        "0",
                        "00000",
                        "withheld@example.org",
                        "https://example.org/",
                        "{}");
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> List.of("2000-01-01", "2037-01-01");
            case TIME -> List.of("12:00:00", "23:59:59");
            case JSON, JSONB -> List.of("[]");
            case ENUM -> Form.of(column, source).labels();
            default -> List.of();
        };
    }

    private Optional<ColumnMask> fit(ColumnName name, String rule) {
        try {
            return Optional.of(fitting.fit(table(name), column(name), whole(rule)));
        } catch (Unsuited unsuited) {
            return Optional.empty();
        }
    }

    /** Asks the source, if a check may refuse a value, since the target may have the application's own schema. */
    private void keepAccepted(ColumnName name, List<String> rules) {
        Table table = table(name);
        boolean checked = checks(name).findAny().isPresent()
                || table.columns().stream().anyMatch(other -> other.inputs().contains(name.column()));
        if (rules.isEmpty() || !checked) {
            return;
        }
        prober.ask(table.name(), probe -> {
            List<byte[]> sample = probe.sample(table).stream().limit(TRIED_ROWS).toList();
            List<Boolean> accepted = probe.accepts(
                    table,
                    rules.stream()
                            .map(rule -> new SourceProbe.Trial(
                                    name.column(),
                                    sample.stream()
                                            .map(row -> withheld(
                                                    table, row, fit(name, rule).orElseThrow()))
                                            .toList()))
                            .toList());
            List<String> tried = List.copyOf(rules);
            rules.removeIf(rule -> !accepted.get(tried.indexOf(rule)));
        });
    }

    /** The row with this mask, and with those already chosen, since a check may read several columns. */
    private byte[] withheld(Table table, byte[] row, ColumnMask tried) {
        List<@Nullable String> values = new ArrayList<>(Lines.split(row));
        for (int i = 0; i < values.size(); i++) {
            String column = table.columns().get(i).name();
            ColumnMask mask = column.equals(tried.column()) ? tried : masks.get(new ColumnName(table.name(), column));
            String value = values.get(i);
            if (mask != null && value != null) {
                values.set(i, mask.masker().mask().apply(value));
            }
        }
        return Lines.join(values);
    }

    private Stream<String> labels(ColumnName name) {
        return checks(name)
                .filter(check -> LIST.matcher(check).find())
                .flatMap(check -> LABEL.matcher(check).results())
                .map((MatchResult label) -> label.group(1));
    }

    private Stream<String> checks(ColumnName name) {
        return Stream.concat(
                table(name).constraints().stream()
                        .filter(check -> check.kind() == Constraint.Kind.CHECK
                                && check.columns().contains(name.column()))
                        .map(Constraint::definition),
                UserTypes.domainsIn(column(name), source).flatMap(domain -> domain.members().stream()));
    }

    private static SortedMap<String, String> whole(String rule) {
        return new TreeMap<>(Map.of("", rule));
    }

    private Table table(ColumnName name) {
        return decisions.table(name.table()).orElseThrow();
    }

    private Column column(ColumnName name) {
        return table(name).column(name.column()).orElseThrow();
    }
}
