package dev.recordferry.masking.suggest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.database.convert.ArrayText;
import dev.recordferry.masking.classify.Classifier;
import dev.recordferry.masking.classify.Guess;
import dev.recordferry.masking.classify.KeyNames;
import dev.recordferry.masking.classify.NameHints;
import dev.recordferry.masking.classify.SiblingKeys;
import dev.recordferry.masking.classify.ValueFormats;
import dev.recordferry.masking.nested.HstoreMask;
import dev.recordferry.masking.value.ColumnName;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.DataType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds the paths inside JSON, hstore and composites that should get a line. Never a key that may be data. */
record PathSampler(ColumnName name, List<ColumnSample> found) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int DEEPEST = 6;
    private static final int DOCUMENTS = 300;
    private static final Predicate<String> PLAIN_STEP = ValueFormats.matches("[\\p{L}\\p{N}_$-]+");

    /** @param values a sample of a column that is not an array, without NULLs */
    static List<ColumnSample> of(ColumnName name, ValueType type, List<String> values) {
        PathSampler members = new PathSampler(name, new ArrayList<>());
        members.inside("", type, Classifier.evenlySpaced(values, DOCUMENTS));
        return members.found;
    }

    /** Whether a text column contains JSON objects or arrays in most rows. */
    private static boolean holdsJson(List<String> values) {
        List<String> tried = Classifier.evenlySpaced(
                values.stream().filter(value -> !value.isEmpty()).toList(), 20);
        return 2 * tried.stream().flatMap(PathSampler::parse).count() > tried.size();
    }

    private void inside(String path, ValueType type, List<String> values) {
        if (type.hstore()) {
            Stream<JsonNode> objects = values.stream().map(HstoreMask::parse).map(JSON::valueToTree);
            walk(path, objects.toList(), 0);
        } else if (type.json() || (type.text() && holdsJson(values))) {
            walk(path, values.stream().flatMap(PathSampler::parse).toList(), 0);
            if (type.text() && found.isEmpty()) {
                // Only a path makes a rule read a text as JSON.
                found.add(new ColumnSample(name, path + "/*", Guess.weak("keeps it JSON", "text"), false, List.of()));
            }
        }
        for (int i = 0; i < type.members().size(); i++) {
            int position = i;
            ValueType.Member member = type.members().get(i);
            String step = member.column().name();
            List<String> own = values.stream()
                    .map(value -> ArrayText.fields(value).get(position))
                    .filter(Objects::nonNull)
                    .toList();
            if (PLAIN_STEP.test(step)) {
                if (member.type().members().isEmpty()) {
                    add(path, step, member.type().kind(), own);
                }
                if (!member.column().type().array()) {
                    inside(path + "/" + step, member.type(), own);
                }
            }
        }
    }

    private void walk(String path, List<JsonNode> nodes, int depth) {
        List<JsonNode> objects = nodes.stream()
                .flatMap(PathSampler::elements)
                .filter(JsonNode::isObject)
                .toList();
        Map<String, List<JsonNode>> byKey = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        objects.forEach(object -> object.properties()
                .forEach(member -> byKey.computeIfAbsent(member.getKey(), key -> new ArrayList<>())
                        .add(member.getValue())));
        int often = Math.max(5, objects.size() / 5);
        // Where some keys are data, or most are rare, the object is a map, and keys that recur may be data as well.
        boolean map = byKey.keySet().stream().anyMatch(KeyNames::containsData)
                || (nodes.stream().noneMatch(JsonNode::isArray)
                        && KeyNames.arePeople(name.column() + path, byKey.keySet()))
                || byKey.values().stream().filter(all -> all.size() < often).count() > 10 + byKey.size() / 2;
        Set<String> data = dataByStructure(path, objects, byKey);
        byKey.forEach((key, all) -> {
            boolean recurs = PLAIN_STEP.test(key)
                    && all.size() >= 2
                    && (KeyNames.isKnown(key) ? !map || all.size() >= often : !map && all.size() >= often)
                    && !KeyNames.containsData(key)
                    && !data.contains(key);
            if (!recurs || depth == DEEPEST) {
                return;
            }
            List<JsonNode> values = values(all);
            if (values.stream().anyMatch(JsonNode::isObject)) {
                int before = found.size();
                walk(path + "/" + key, values, depth + 1);
                if (found.size() == before) {
                    add(path, key, Kind.JSON, List.of());
                }
            } else {
                List<String> texts = values.stream().map(JsonNode::asText).toList();
                add(path, key, kind(values), texts);
            }
        });
    }

    private Set<String> dataByStructure(String path, List<JsonNode> objects, Map<String, List<JsonNode>> byKey) {
        List<SiblingKeys.Member> members = new ArrayList<>();
        byKey.forEach((key, all) -> {
            List<JsonNode> values = values(all);
            boolean nested = values.stream().anyMatch(JsonNode::isObject);
            Stream<String> contents = nested
                    ? values.stream().flatMap(JsonNode::propertyStream).map(Map.Entry::getKey)
                    : values.stream().map(JsonNode::asText);
            members.add(new SiblingKeys.Member(key, all.size(), nested ? Kind.JSON : kind(values), contents.toList()));
        });
        int filled = (int) objects.stream().filter(object -> !object.isEmpty()).count();
        return SiblingKeys.data(name.column() + path, filled, members);
    }

    private static List<JsonNode> values(List<JsonNode> nodes) {
        return nodes.stream()
                .flatMap(PathSampler::elements)
                .filter(value -> !value.isNull())
                .toList();
    }

    private void add(String parent, String key, Kind kind, List<String> values) {
        String holder = parent.isEmpty() ? name.table().name() : parent;
        Guess guess = Classifier.classify(holder, key, kind, values);
        // The members of a salary or an address are personal whatever they are called.
        String whole = name.column() + parent;
        boolean personal = Stream.concat(Stream.of(whole), Stream.of(StringUtils.split(whole, '/')))
                .map(NameHints::words)
                .anyMatch(NameHints::isPersonal);
        if (guess.keeps() && !guess.firm() && personal) {
            guess = Guess.weak("part of something personal", kind == Kind.TEXT ? "text" : "number");
        }
        found.add(new ColumnSample(name, parent + "/" + key, guess, false, values));
    }

    private static Kind kind(List<JsonNode> values) {
        if (!values.isEmpty() && values.stream().allMatch(JsonNode::isBoolean)) {
            return Kind.BOOLEAN;
        }
        return !values.isEmpty() && values.stream().allMatch(JsonNode::isNumber) ? Kind.DECIMAL : Kind.TEXT;
    }

    private static Stream<JsonNode> elements(JsonNode node) {
        return node.isArray() ? node.valueStream().flatMap(PathSampler::elements) : Stream.of(node);
    }

    private static Stream<JsonNode> parse(String text) {
        try {
            return text.stripLeading().matches("(?s)[{\\[].*") ? Stream.of(JSON.readTree(text)) : Stream.empty();
        } catch (JsonProcessingException notJson) {
            return Stream.empty();
        }
    }
}
