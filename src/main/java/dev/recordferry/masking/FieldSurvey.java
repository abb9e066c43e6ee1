package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.MaskSettings;
import dev.recordferry.database.Documents;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonValue;

/** What some documents of a collection hold: the fields that no line speaks of, and the lines that found their field. */
final class FieldSurvey implements FieldWalk.Visitor {
    /** Each is listed in every manifest. */
    private static final int MOST_FIELDS = 5000;

    /** A field with no line, by its first value. */
    private record Field(List<String> steps, DataType.Kind kind, List<String> byValue) {}

    private final TableName collection;
    private final List<FieldLine> lines;
    private final String key;
    private final SortedMap<String, Field> undecided = new TreeMap<>();
    private final Set<MaskSettings.Entry> reached = new HashSet<>();
    private boolean empty = true;

    /** @param key how the exporter's settings begin */
    FieldSurvey(TableName collection, List<FieldLine> lines, String key) {
        this.collection = collection;
        this.lines = lines;
        this.key = key;
    }

    static String path(List<String> steps) {
        StringBuilder path = new StringBuilder();
        steps.forEach(step -> path.append('/').append(step.isEmpty() ? "?" : step.replace('/', '?')));
        return path.toString();
    }

    void take(byte[] row) {
        empty = false;
        FieldWalk.through(Documents.parse(requireNonNull(Lines.split(row).get(1))), lines, this);
    }

    @Override
    public BsonValue masked(FieldLine line, List<String> path, BsonValue value) {
        return value;
    }

    @Override
    public void undecided(List<String> path, BsonValue value) {
        undecided.computeIfAbsent(
                path(path),
                first -> new Field(
                        named(path),
                        named(path).size() < path.size() ? DataType.Kind.JSON : kind(value),
                        value.isString() ? Hints.ofValue(value.asString().getValue()) : List.of()));
        if (undecided.size() > MOST_FIELDS) {
            throw Groundwork.refusal(List.of(collection + " has more than " + Words.number(MOST_FIELDS)
                    + " fields with no rule, most likely because the keys of an object are data. Give it one, as in:\n"
                    + line(named(path), Rules.KEEP)));
        }
    }

    /** Below the top, a key that may be data stays out of messages, and the object that has it is spoken of instead. */
    private static List<String> named(List<String> path) {
        return Stream.concat(path.stream().limit(1), path.stream().skip(1).takeWhile(FieldWalk::namesAField))
                .toList();
    }

    @Override
    public void reached(FieldLine line) {
        reached.add(line.entry());
    }

    boolean empty() {
        return empty;
    }

    boolean reached(MaskSettings.Entry entry) {
        return reached.contains(entry);
    }

    Set<String> undecided() {
        return undecided.keySet();
    }

    /** Lines for the fields whose names say that they are personal or secret. */
    List<String> byNames() {
        return advise(path -> true, this::byName);
    }

    /** Also for those whose values say so. */
    List<String> suggestions() {
        return advise(
                path -> true,
                field -> byName(field)
                        .or(() -> field.byValue().stream().findFirst().map(rule -> line(field.steps(), rule))));
    }

    /** A line for each field but these. Where its name says nothing, free text is masked and the rest kept. */
    List<String> decisionsBeyond(Set<String> known) {
        return advise(
                path -> !known.contains(path),
                field -> byName(field).or(() -> Optional.of(line(field.steps(), lastResort(field)))));
    }

    private static String lastResort(Field field) {
        if (field.steps().get(0).equals(Documents.ID)) {
            return Rules.KEEP;
        }
        return switch (field.kind()) {
            case TEXT -> "text";
            case BINARY -> "hash";
            case JSON -> Rules.NULL;
            default -> Rules.KEEP;
        };
    }

    private List<String> advise(Predicate<String> paths, Function<Field, Optional<String>> advice) {
        return undecided.entrySet().stream()
                .filter(field -> paths.test(field.getKey()))
                .map(Map.Entry::getValue)
                .map(advice)
                .flatMap(Optional::stream)
                .distinct()
                .toList();
    }

    /** The outermost name that says something decides, so that one line serves a whole address. */
    private Optional<String> byName(Field field) {
        for (int depth = 1; depth <= field.steps().size(); depth++) {
            DataType.Kind kind = depth == field.steps().size() ? field.kind() : DataType.Kind.JSON;
            // A bare `name` is a person's only at the top.
            Table holder = Table.of(depth == 1 ? collection : new TableName("", ""), List.of(), List.of());
            List<String> wishes = Hints.of(holder, Column.of(field.steps().get(depth - 1), DataType.of("", kind)));
            if (!wishes.isEmpty()) {
                return Optional.of(line(field.steps().subList(0, depth), wishes.get(0)));
            }
        }
        return Optional.empty();
    }

    private String line(List<String> steps, String rule) {
        return "  " + key + ".mask." + new ColumnName(collection, steps.get(0)).inSettings()
                + path(steps.subList(1, steps.size())) + "=" + rule;
    }

    private static DataType.Kind kind(BsonValue value) {
        return switch (value.getBsonType()) {
            case BOOLEAN -> DataType.Kind.BOOLEAN;
            case INT32, INT64, DOUBLE, DECIMAL128 -> DataType.Kind.INTEGER;
            case DATE_TIME, TIMESTAMP -> DataType.Kind.TIMESTAMP_TZ;
            case OBJECT_ID -> DataType.Kind.UUID;
            case BINARY -> DataType.Kind.BINARY;
            default -> DataType.Kind.TEXT;
        };
    }
}
