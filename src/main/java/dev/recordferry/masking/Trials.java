package dev.recordferry.masking;

import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Tries rules on columns: against their definitions, and with masked sample rows against the source's own checks. */
final class Trials {
    private static final int ROWS = 100;

    private final Fitting fitting;
    private final SourceProbe probe;
    private final Map<ColumnName, ValueMask> chosen = new HashMap<>();
    private @Nullable Table sampled;
    private List<List<@Nullable String>> sample = List.of();

    Trials(Fitting fitting, SourceProbe probe) {
        this.fitting = fitting;
        this.probe = probe;
    }

    /** Empty if the rules do not suit the column's type, uniqueness or partitions. */
    Optional<ValueMask> mask(ColumnName name, SortedMap<String, String> rules) {
        Table table = table(name);
        try {
            return Optional.of(fitting.fit(table, table.column(name.column()).orElseThrow(), rules)
                    .masker()
                    .mask());
        } catch (Unsuited unsuited) {
            return Optional.empty();
        }
    }

    /** Later trials of its table have this column masked too, since a check may compare two columns. */
    void choose(ColumnName name, SortedMap<String, String> rules) {
        mask(name, rules).ifPresent(mask -> chosen.put(name, mask));
    }

    /** Whether the masked values pass the column's domain and checks, and suit the generated columns that read it. */
    boolean passChecks(ColumnName name, SortedMap<String, String> rules) {
        Table table = table(name);
        Column column = table.column(name.column()).orElseThrow();
        if (!constrained(table, column)) {
            return true;
        }
        int position = table.columns().indexOf(column);
        Map<ColumnName, ValueMask> masks = new HashMap<>();
        table.columnNames().stream()
                .map(other -> new ColumnName(table.name(), other))
                .forEach(other -> Optional.ofNullable(chosen.get(other)).ifPresent(mask -> masks.put(other, mask)));
        masks.put(name, mask(name, rules).orElseThrow());
        List<List<@Nullable String>> rows = Classifier.spread(
                sample(table).stream().filter(row -> row.get(position) != null).toList(), ROWS);
        if (rows.isEmpty()) {
            String madeUp = madeUp(column);
            // These keep the shape of whatever values will come.
            if (madeUp == null || rules.containsValue("characters") || rules.containsValue("digits")) {
                return true;
            }
            List<@Nullable String> row =
                    new ArrayList<>(Collections.nCopies(table.columns().size(), null));
            row.set(position, madeUp);
            rows = List.of(row);
        }
        List<byte[]> masked;
        try {
            masked = rows.stream().map(row -> masked(table, row, masks)).toList();
        } catch (Unsuited unsuited) {
            return false;
        }
        return probe.accepts(table, List.of(new SourceProbe.Trial(name.column(), masked)))
                .get(0);
    }

    private boolean constrained(Table table, Column column) {
        return UserTypes.domainsIn(column, fitting.catalog())
                        .anyMatch(domain -> !domain.members().isEmpty())
                || table.columns().stream().anyMatch(other -> other.inputs().contains(column.name()))
                || table.constraints().stream()
                        .anyMatch(check -> check.kind() == Constraint.Kind.CHECK
                                && check.columns().contains(column.name()));
    }

    /** A value for a column that has none yet, where a rule's results have a form of their own. */
    private static @Nullable String madeUp(Column column) {
        return column.type().holds(DataType.Kind.TEXT)
                ? "sample"
                : column.type().holds(DataType.Kind.BINARY) ? "\\x01" : null;
    }

    private static byte[] masked(Table table, List<@Nullable String> row, Map<ColumnName, ValueMask> masks) {
        List<@Nullable String> values = new ArrayList<>(row);
        masks.forEach((name, mask) -> {
            int position = table.columnNames().indexOf(name.column());
            String value = row.get(position);
            values.set(position, value == null ? null : mask.apply(value));
        });
        return Lines.join(values);
    }

    /** Columns are tried table by table, so one sample at a time is held. */
    private List<List<@Nullable String>> sample(Table table) {
        if (!table.equals(sampled)) {
            sample = probe.sample(table).stream().map(Lines::split).toList();
            sampled = table;
        }
        return sample;
    }

    private Table table(ColumnName name) {
        return fitting.decisions().table(name.table()).orElseThrow();
    }
}
