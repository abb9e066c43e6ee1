package dev.recordferry.database.convert;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation;
import dev.recordferry.database.convert.ValueConversions.Step;
import dev.recordferry.database.convert.ValueConversions.Way;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Key;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Puts one table's lines into the spelling of a target of another engine, and back. Safe to use from any thread. */
public final class RowConverter {
    private static final Way UNCHANGED = new Way(Step.SAME, Step.SAME, true);

    private final TableMapping destination;
    private final Map<String, Way> ways = new HashMap<>();
    private final Map<String, Violation> unfit = new TreeMap<>();
    private final Step[] looseKey;

    /** @param spellings null if both databases are of one engine */
    RowConverter(TableMapping destination, @Nullable ValueConversions spellings) {
        this.destination = destination;
        if (spellings != null) {
            for (Column column : destination.source().columns()) {
                destination
                        .placeOf(column)
                        .ifPresent(place -> ways.put(column.name(), spellings.between(column.type(), place.type())));
            }
        }
        this.looseKey = destination.source().keyColumns().stream()
                .map(column -> spellings != null
                                && column.type().holds(DataType.Kind.DECIMAL)
                                && column.type().scale() == null
                        ? (Step) value -> ValueConversions.scaled(value, null)
                        : Step.SAME)
                .toArray(Step[]::new);
    }

    /**
     * Lines for the {@link dev.recordferry.database.RowWriter}. A row with a value that has no spelling there is left out, and noted in {@link
     * #blockers}; such a key is just left out, since the target has no row with it.
     */
    public List<byte[]> toTarget(Operation operation, List<byte[]> lines) {
        if (ways.isEmpty()) {
            return lines;
        }
        Layout layout = operation.layout(destination.source());
        Step[] steps = layout.columns().stream()
                .map(column -> destination.columns().containsKey(column.name())
                        ? wayOf(column).there()
                        : Step.SAME)
                .toArray(Step[]::new);
        List<byte[]> respelled = new ArrayList<>(lines.size());
        for (byte[] line : lines) {
            List<Integer> failed = new ArrayList<>(0);
            byte[] result = apply(steps, line, failed::add);
            if (failed.isEmpty()) {
                respelled.add(result);
            } else if (operation != Operation.DELETE) {
                failed.forEach(at -> note(layout.columns().get(at), layout.keyOf(line)));
            }
        }
        return respelled;
    }

    /** Gives lines that were read from the target in this layout as the source would spell them, as far as it could. */
    public UnaryOperator<byte[]> toSource(Layout layout) {
        Step[] steps =
                layout.columns().stream().map(column -> wayOf(column).back()).toArray(Step[]::new);
        return line -> apply(steps, line, at -> {});
    }

    /** A source's key without what the target does not keep of its spelling, such as the last zero of 1.50. */
    public byte[] comparable(byte[] key) {
        return apply(looseKey, key, at -> {});
    }

    /** Whether {@link #comparable} may change a key. */
    public boolean losesSpellingOfKeys() {
        return !Arrays.stream(looseKey).allMatch(Step.SAME::equals);
    }

    /** Whether {@link #toSource} gives every value of a column as the source spelled it. */
    public boolean readsBack(Column column) {
        return wayOf(column).exact();
    }

    public synchronized List<Violation> blockers() {
        return List.copyOf(unfit.values());
    }

    private Way wayOf(Column column) {
        return ways.getOrDefault(column.name(), UNCHANGED);
    }

    private synchronized void note(Column column, byte[] key) {
        Column place = requireNonNull(destination.columns().get(column.name()));
        Violation before = unfit.get(place.name());
        List<Key> keys = new ArrayList<>(before == null ? List.of() : before.keys());
        if (keys.size() < Violation.KEYS && !destination.source().key().isEmpty()) {
            keys.add(Key.of(destination.source().key(), key));
        }
        unfit.put(
                place.name(),
                new Violation(
                        Violation.Kind.VALUE,
                        destination.target().name(),
                        List.of(place.name()),
                        place.type().sql(),
                        before == null ? 1 : before.rows() + 1,
                        keys));
    }

    /** A value that its step has no spelling for stays as it is. */
    private static byte[] apply(Step[] steps, byte[] line, IntConsumer failed) {
        if (Arrays.stream(steps).allMatch(Step.SAME::equals)) {
            return line;
        }
        byte[][] fields = new byte[steps.length][];
        int start = 0;
        for (int i = 0; i < steps.length; i++) {
            int end = Lines.fieldEnd(line, start);
            String value = Step.SAME.equals(steps[i]) ? null : Lines.value(line, start, end);
            String spelled = value == null ? null : steps[i].apply(value);
            if (value != null && spelled == null) {
                failed.accept(i);
            }
            fields[i] = spelled == null || spelled.equals(value)
                    ? Arrays.copyOfRange(line, start, end)
                    : Lines.field(spelled);
            start = end + 1;
        }
        return Lines.joinFields(fields);
    }
}
