package dev.recordferry.masking.documents;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.MaskSettings;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.Lines;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonBinary;
import org.bson.BsonBinarySubType;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The result of scanning a collection: the fields that have no line, and the lines that matched a field. */
public final class FieldSurvey implements DocumentWalker.Visitor {
    /** What all documents have at one path. Its keys and values are unmasked data. */
    public static final class Field {
        final Map<String, Field> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

        /** The counts of the first distinct values, except those that need no line. */
        final Map<Kind, Map<String, Integer>> values = new EnumMap<>(Kind.class);

        int occurrences;
        public int objects;

        /** Whether it, or something within it, needs a line. */
        public boolean undecided;

        /** Whether the lines treat its key as a field name. */
        boolean named;

        /** Whether it has undecided members beyond those listed. */
        boolean overflowed;

        boolean holdsFlagOrId;
        boolean holdsGeometry;

        List<String> sample(Kind kind) {
            List<String> sample = new ArrayList<>();
            Map<String, Integer> counts = requireNonNull(values.get(kind));
            counts.forEach((value, count) -> sample.addAll(Collections.nCopies(Math.min(count, MAX_REPEATS), value)));
            return sample;
        }
    }

    private static final int MAX_MEMBERS = 200;
    private static final int MAX_FIELDS = 5000;
    private static final int MAX_VALUES = 200;
    private static final int MAX_REPEATS = 20;
    private static final int LONGEST_VALUE = 200;
    private static final int MAX_CHARACTERS = 500_000;

    public final Field top = new Field();

    /** Some texts that lines mask, with the rule. */
    final Map<String, String> maskedTexts = new HashMap<>();

    /** The top-level fields that have masked keys, or masked JSON in a string. */
    public final Set<String> reshaped = new HashSet<>();

    private final Set<MaskSettings.Entry> reached = new HashSet<>();
    private final Set<MaskSettings.Entry> reachedObject = new HashSet<>();
    private final List<FieldLine> plain;
    private final List<FieldLine> grouped;
    private final FieldsWithoutLine found;
    private int fields;
    private int characters;

    public FieldSurvey(List<FieldLine> lines, FieldsWithoutLine found) {
        this.plain = FieldLine.plain(lines);
        this.grouped = lines.stream().filter(FieldLine::grouped).toList();
        this.found = found;
    }

    public void addDocument(byte[] row) {
        addDocument(Documents.parse(requireNonNull(Lines.split(row).get(1))));
    }

    /** Any document may leave its row groups, so only plain lines decide about a field. */
    public void addDocument(BsonDocument document) {
        top.objects++;
        DocumentWalker.walk(document, plain, this);
        for (FieldLine line : grouped) {
            if (!reached(line)) {
                DocumentWalker.walk(document, List.of(line), new DocumentWalker.Visitor() {
                    @Override
                    public void reached(FieldLine same, BsonValue value) {
                        reached.add(same.entry());
                    }
                });
            }
        }
    }

    public boolean reached(FieldLine line) {
        return reached.contains(line.entry());
    }

    public boolean reachedObject(FieldLine line) {
        return reachedObject.contains(line.entry());
    }

    @Override
    public void reached(FieldLine line, BsonValue value) {
        reached.add(line.entry());
        if (holdsObject(value)) {
            reachedObject.add(line.entry());
        }
    }

    private static boolean holdsObject(BsonValue value) {
        return value.isArray()
                ? value.asArray().stream().anyMatch(FieldSurvey::holdsObject)
                : value.isDocument() || DocumentWalker.beginsLikeJson(value);
    }

    @Override
    public BsonValue masked(FieldLine line, BsonValue value) {
        if (value.isString()
                && value.asString().getValue().length() < LONGEST_VALUE
                && maskedTexts.size() < MAX_FIELDS
                && requireNonNull(line.mask()).keepsDistinct()) {
            maskedTexts.put(value.asString().getValue(), line.entry().rule());
        }
        return value;
    }

    @Override
    public String maskedKey(DocumentWalker.Path path, String key) {
        enteredText(path);
        return key;
    }

    @Override
    public void enteredText(DocumentWalker.Path path) {
        reshaped.add(FieldLine.steps(path.toString()).get(0));
    }

    @Override
    public BsonValue undecided(DocumentWalker.Path path, BsonValue value) {
        found.addUndecided(path);
        add(at(path, true), path.key(), value, true);
        return value;
    }

    @Override
    public void exempt(DocumentWalker.Path path, BsonValue value) {
        found.addExempt(path, value);
        add(at(path, false), path.key(), value, false);
    }

    private @Nullable Field at(DocumentWalker.Path path, boolean undecided) {
        Field parent = path.parent() == null ? top : at(path.parent(), undecided);
        Field field = parent == null ? null : member(parent, path.key(), undecided);
        if (field != null) {
            field.named |= path.field();
        }
        return field;
    }

    private @Nullable Field member(Field parent, String key, boolean undecided) {
        parent.undecided |= undecided;
        Field field = parent.members.get(key);
        if (field == null
                && parent.members.size() < (parent.equals(top) ? MAX_FIELDS : MAX_MEMBERS)
                && (parent.equals(top) || fields < MAX_FIELDS)) {
            fields++;
            field = new Field();
            parent.members.put(key, field);
        }
        if (field == null) {
            parent.overflowed |= undecided;
        } else {
            field.occurrences++;
            field.undecided |= undecided;
        }
        return field;
    }

    private void add(@Nullable Field field, String key, BsonValue value, boolean undecided) {
        if (field == null || DocumentWalker.isEmpty(value)) {
            return;
        }
        if (DocumentWalker.needsNoLine(key, value)) {
            field.holdsFlagOrId = true;
        } else if (GeoJson.isGeometry(value)) {
            field.holdsGeometry = true;
        } else if (value.isArray()) {
            value.asArray().forEach(element -> add(field, key, element, undecided));
        } else if (value.isDocument()) {
            field.objects++;
            value.asDocument().forEach((name, member) -> add(member(field, name, undecided), name, member, undecided));
        } else {
            Map.Entry<Kind, String> asText = asText(value);
            Map<String, Integer> counts = field.values.computeIfAbsent(asText.getKey(), first -> new LinkedHashMap<>());
            String text = StringUtils.left(asText.getValue(), LONGEST_VALUE);
            // Even when memory is used up, a field gets enough values to show that they are not few.
            if (counts.computeIfPresent(text, (same, count) -> count + 1) == null
                    && counts.size() < (characters < MAX_CHARACTERS ? MAX_VALUES : 2 * MAX_REPEATS)) {
                counts.put(text, 1);
                characters += text.length();
            }
        }
    }

    /** The kind and text of a value, for the {@link dev.recordferry.masking.classify.Classifier}. */
    private static Map.Entry<Kind, String> asText(BsonValue value) {
        return switch (value.getBsonType()) {
            case STRING -> Map.entry(Kind.TEXT, value.asString().getValue());
            case INT32, INT64, DOUBLE -> {
                long whole = value.asNumber().longValue();
                double number = value.asNumber().doubleValue();
                yield !value.isDouble() || (double) whole == number
                        ? Map.entry(Kind.INTEGER, Long.toString(whole))
                        : Map.entry(Kind.FLOAT, Double.toString(number));
            }
            case DECIMAL128 ->
                Map.entry(Kind.DECIMAL, value.asDecimal128().getValue().toString());
            case DATE_TIME -> {
                Instant time = Instant.ofEpochMilli(value.asDateTime().getValue());
                yield Map.entry(Kind.TIMESTAMP_TZ, time.toString().replace('T', ' '));
            }
            case BINARY -> {
                BsonBinary binary = value.asBinary();
                int length = Math.min(binary.getData().length, LONGEST_VALUE);
                yield binary.getType() == BsonBinarySubType.UUID_STANDARD.getValue() && length == 16
                        ? Map.entry(Kind.UUID, binary.asUuid().toString())
                        : Map.entry(Kind.BINARY, "\\x" + HexFormat.of().formatHex(binary.getData(), 0, length));
            }
            default -> Map.entry(Kind.OTHER, "");
        };
    }
}
