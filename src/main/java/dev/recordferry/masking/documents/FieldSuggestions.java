package dev.recordferry.masking.documents;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.masking.classify.Classifier;
import dev.recordferry.masking.classify.Guess;
import dev.recordferry.masking.classify.KeyNames;
import dev.recordferry.masking.classify.SiblingKeys;
import dev.recordferry.masking.documents.FieldSurvey.Field;
import dev.recordferry.masking.policy.Suggestion;
import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.value.ColumnName;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Suggests lines that cover every undecided field of the surveyed documents. No line names a key that may be data. */
public final class FieldSuggestions {
    private static final String HASH = "hash";

    /** If more new members than this each occur in only one document, their keys are treated as data. */
    private static final int FEW_KEYS = 5;

    private final Rules rules;
    private final List<Suggestion> lines = new ArrayList<>();

    /** Texts that are masked somewhere, with the rule. Elsewhere they are references, or keys that are data. */
    private final Map<String, String> maskedTexts = new HashMap<>();

    private FieldSuggestions(Rules rules) {
        this.rules = rules;
    }

    public static List<Suggestion> of(Map<Table, FieldSurvey> surveys, Rules rules) {
        FieldSuggestions all = new FieldSuggestions(rules);
        surveys.values().forEach(survey -> all.maskedTexts.putAll(survey.maskedTexts));
        // The first pass finds the texts that the lines would mask.
        for (int pass = 0; pass < 2; pass++) {
            all.lines.clear();
            surveys.forEach((collection, survey) -> all.suggest(collection, List.of(), survey.top, false));
        }
        return all.lines;
    }

    /** @param masked whether a line above it is suggested, which would mask all that has no line of its own */
    private void suggest(Table collection, List<String> keys, Field field, boolean masked) {
        List<String> names = fieldNames(field, keys);
        boolean unique = CollectionDefinition.uniqueFields(collection)
                .anyMatch(other -> !keys.isEmpty() && FieldLine.overlap(other, keys));
        Optional<Guess> guess = byValues(collection, keys, field, unique);
        if (field.overflowed
                || field.members.entrySet().stream()
                        .anyMatch(member -> member.getValue().undecided && !names.contains(member.getKey()))
                || (guess.filter(Guess::keeps).isPresent() && !field.members.isEmpty())) {
            guess = Optional.of(Guess.of(
                    "has keys that may be data; all that no other line names is masked, keys too",
                    !unique && !keys.isEmpty() && holdsOnlyText(field) ? "text" : HASH));
        } else if (guess.isEmpty() && field.members.isEmpty() && !keys.isEmpty()) {
            guess = Optional.of(
                    field.holdsFlagOrId ? Guess.keep("a flag or an id") : Guess.of("no values to judge by", HASH));
        }
        guess.ifPresent(found ->
                lines.add(new Suggestion(collection.name(), key(collection, keys), found.best(), found.reason())));
        boolean covered = masked || guess.isPresent();
        // Once a line names one member, flags and ids beside it need none.
        boolean hasLines =
                names.stream().map(field.members::get).anyMatch(member -> member.undecided && !needsNoLine(member));
        field.members.forEach((name, member) -> {
            boolean exempt = hasLines && needsNoLine(member) && DocumentWalker.namesAField(name);
            if (names.contains(name) && (covered || (member.undecided && !exempt))) {
                suggest(
                        collection,
                        Stream.concat(keys.stream(), Stream.of(name)).toList(),
                        member,
                        covered);
            }
        });
    }

    private static boolean needsNoLine(Field field) {
        return field.values.isEmpty() && field.members.isEmpty() && !field.holdsGeometry && !field.overflowed;
    }

    private static boolean holdsOnlyText(Field field) {
        return Set.of(Kind.TEXT).containsAll(field.values.keySet())
                && !field.holdsFlagOrId
                && field.members.values().stream().allMatch(FieldSuggestions::holdsOnlyText);
    }

    /** The keys of an object that are field names: well-known ones, and those that recur in a stable structure. */
    private List<String> fieldNames(Field object, List<String> path) {
        Set<String> keys = object.members.keySet();
        if (path.isEmpty()) {
            return keys.stream().filter(key -> !DocumentWalker.isData(key)).toList();
        }
        long rare = object.members.values().stream()
                .filter(member -> member.occurrences == 1)
                .count();
        long data = keys.stream()
                .filter(key -> KeyNames.containsData(key) || maskedTexts.containsKey(key))
                .count();
        String name = path.get(path.size() - 1);
        boolean map = object.overflowed || 2 * data >= keys.size() || KeyNames.arePeople(name, keys);
        Set<String> entries = SiblingKeys.data(
                name,
                object.objects,
                keys.stream().map(key -> sibling(key, object)).toList());
        boolean stable = !map
                && (2 * rare <= keys.size() || keys.stream().anyMatch(KeyNames::isKnown))
                && object.members.values().stream().anyMatch(member -> member.occurrences >= 0.8 * object.objects);
        Predicate<String> wellKnown = key -> KeyNames.isKnown(key) || key.equals("_id");
        return object.members.entrySet().stream()
                .filter(member -> !KeyNames.containsData(member.getKey()) && !maskedTexts.containsKey(member.getKey()))
                .filter(member -> member.getValue().named || !entries.contains(member.getKey()))
                .filter(member -> (!map && wellKnown.test(member.getKey()))
                        || (stable && member.getValue().occurrences > 1)
                        || (member.getValue().named && !object.overflowed && rare <= FEW_KEYS))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static SiblingKeys.Member sibling(String key, Field object) {
        Field field = requireNonNull(object.members.get(key));
        if (!field.members.isEmpty()) {
            return new SiblingKeys.Member(key, field.occurrences, Kind.JSON, field.members.keySet());
        }
        Kind kind = field.values.keySet().stream().findFirst().orElse(Kind.BOOLEAN);
        Set<String> values = field.values.getOrDefault(kind, Map.of()).keySet();
        // A whole number is stored as an integer where others are not.
        return new SiblingKeys.Member(key, field.occurrences, kind == Kind.INTEGER ? Kind.FLOAT : kind, values);
    }

    /** For a field with several types, a guess that masks wins. The result's first rule is valid for the field. */
    private Optional<Guess> byValues(Table collection, List<String> keys, Field field, boolean unique) {
        if (field.holdsGeometry) {
            return Optional.of(Guess.of("a place in GeoJSON", unique ? HASH : GeoJson.RULE));
        }
        return field.values.keySet().stream()
                .sorted(Comparator.comparing(kind -> kind != Kind.TEXT))
                .map(kind -> {
                    List<String> sample = field.sample(kind);
                    Guess guess =
                            Classifier.classify(collection.name().name(), keys.get(keys.size() - 1), kind, sample);
                    Optional<Guess> shared =
                            reference(sample).filter(same -> !same.best().equals(guess.best()));
                    Guess supported = supported(shared.orElse(guess), kind, unique);
                    if (kind == Kind.TEXT && !supported.keeps() && (unique || guess.personal())) {
                        sample.forEach(
                                text -> maskedTexts.merge(text, supported.best(), (old, now) -> unique ? now : old));
                    }
                    return supported;
                })
                .min(Comparator.comparing(Guess::keeps));
    }

    /** The rule that masks most of these values elsewhere. */
    private Optional<Guess> reference(List<String> sample) {
        List<String> distinct = sample.stream().distinct().toList();
        Stream<String> found = distinct.stream()
                .filter(text -> text.length() > 2)
                .map(maskedTexts::get)
                .filter(Objects::nonNull);
        return Classifier.majority(found, distinct.size() / 2.0)
                .map(rule -> Guess.of("holds values that are masked elsewhere, or must stay distinct", rule));
    }

    private Guess supported(Guess guess, Kind kind, boolean unique) {
        Kind masked = switch (kind) {
            case TIMESTAMP_TZ -> Kind.DATE;
            case OTHER -> Kind.TEXT;
            default -> kind;
        };
        Stream<String> valid = guess.rules().stream()
                .filter(rule -> rule.equals(Rules.KEEP) || new BsonMask(rule, rules).suits(masked, unique));
        return Guess.of(guess.reason(), valid.findFirst().orElse(HASH));
    }

    private static String key(Table collection, List<String> keys) {
        if (keys.isEmpty()) {
            return new ColumnName(collection.name(), "").inSettings("*");
        }
        return new ColumnName(collection.name(), keys.get(0)).inSettings("")
                + keys.stream().skip(1).map(key -> "/" + key.replace('@', '?')).collect(joining());
    }
}
