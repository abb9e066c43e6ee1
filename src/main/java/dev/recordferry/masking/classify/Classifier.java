package dev.recordferry.masking.classify;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.recordferry.masking.rules.Rules;
import dev.recordferry.model.DataType;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Guesses what a column or field contains from its name, type and a sample. Only evidence gives {@code keep}. */
public final class Classifier {
    /** What the schema says about a column. */
    enum Trait {
        /** In its table's key, or at either end of a foreign key. */
        KEY,
        /** In a small table of roles, types or the like, which refers to no person. */
        LOOKUP,
        KEY_VALUE_TABLE,
        /** Has a default or a sequence, or is a text too short for prose. */
        NARROW
    }

    public static final Guess LOOKUP_LABEL = Guess.keep("a label in a lookup table");

    /** This many values are enough to estimate a proportion. */
    private static final int TESTED_VALUES = 60;

    private static final Predicate<String> CODE_LIKE = ValueFormats.matches(
                    "[\\w.:/+*\\\\-]{1,100}(?:[ ,][a-z_.:]{1,40}){0,20}")
            .and(value -> !ValueFormats.random(value));
    private static final Predicate<String> NUMBERED = ValueFormats.matches(".*\\p{L}[_-]?\\d.*");
    private static final Predicate<String> PROSE_OR_CODE =
            ValueFormats.matches(".*(?:status|action|event|category|role|class)s?");
    private static final Predicate<String> WORD =
            ValueFormats.matches("[a-z][a-z_.:-]{0,40}|[A-Z][A-Z_-]{0,30}|[a-z]{2}[_-][A-Z]{2}|\\d{1,2}");
    private static final Predicate<String> SWITCH = ValueFormats.matches(
            "(?i)[01tfyn]|true|false|yes|no|on|off|none|default|open|closed|(?:in)?active|(?:en|dis)abled|public|private");
    private static final Predicate<String> COMPACT_DATE =
            ValueFormats.matches("(?:19|20)\\d\\d(?:0[1-9]|1[012])(?:0[1-9]|[12]\\d|3[01])");
    private static final Predicate<String> EPOCH = ValueFormats.matches("1\\d{9}(?:\\d{3}){0,3}(?:\\.\\d+)?");
    private static final Predicate<String> DEGREES = ValueFormats.matches("-?(?:1[0-7]\\d|\\d\\d?)\\.\\d{3,}[1-9]0*");
    private static final Predicate<String> PRINTABLE_BYTES = ValueFormats.matches("\\\\x(?:[2-7]\\p{XDigit})++");

    private final String table;
    private final String name;
    private final Set<Trait> traits;
    private final List<String> values;
    private final List<String> distinct;
    private final boolean present;

    private Classifier(String table, String name, List<String> values, Set<Trait> traits) {
        this.table = NameHints.words(table);
        this.name = NameHints.words(name);
        this.traits = traits;
        this.values =
                values.stream().map(String::strip).filter(not(String::isEmpty)).toList();
        this.distinct = this.values.stream().distinct().toList();
        this.present = !distinct.isEmpty();
    }

    /** Guesses from a sample that has its duplicates and no NULLs, and may be empty. */
    public static Guess classify(String table, String name, DataType.Kind kind, List<String> values) {
        return classify(table, name, kind, values, Set.of());
    }

    static Guess classify(String table, String name, DataType.Kind kind, List<String> values, Set<Trait> traits) {
        Classifier column = new Classifier(table, name, values, traits);
        Optional<Guess> named = NameHints.of(column.table, column.name, kind);
        return switch (kind) {
            case BOOLEAN -> Guess.keep("a flag");
            case ENUM ->
                Guess.keep("the schema's own labels"
                        + (NameHints.SENSITIVE.test(column.name) ? "; REVIEW: named like a sensitive trait" : ""));
            case TIME -> Guess.keep("a time of day");
            case INET -> Guess.of("holds IP addresses", "ip");
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> named.orElseGet(() -> column.date(kind == DataType.Kind.DATE));
            case INTEGER, DECIMAL, FLOAT -> column.mentioned(kind).orElseGet(column::number);
            case UUID -> named.orElseGet(() -> column.identifier(true, "uuid"));
            case BINARY ->
                named.filter(guess -> !NameHints.IDENTIFIER.test(column.name)).orElseGet(column::binary);
            case TEXT, PADDED_TEXT -> column.text(column.mentioned(kind));
            case JSON, JSONB, OTHER -> named.orElse(Guess.weak("may hold anything", "text"));
        };
    }

    private Optional<Guess> mentioned(DataType.Kind kind) {
        boolean codes = all(SWITCH) || (repeats(3) && distinct.size() <= 5 && all(WORD));
        return new Mention(name, distinct, codes).guess(table, kind);
    }

    private Guess date(boolean dayOnly) {
        String adult = String.valueOf(Year.now(ZoneOffset.UTC).getValue() - 18);
        long earlyYears = distinct.stream()
                .map(value -> StringUtils.left(value, 4))
                .filter(year -> year.compareTo(adult) < 0 && year.compareTo("1900") > 0 && !year.equals("1970"))
                .distinct()
                .count();
        if (NameHints.EVENT_TIME.test(name)) {
            return Guess.keep("the time of an event");
        }
        boolean days = dayOnly || (!values.isEmpty() && all(value -> value.contains("00:00:00")));
        if (days ? earlyYears > 0 || values.isEmpty() : earlyYears >= 10) {
            return Guess.weak("could be dates of birth", "date");
        }
        return Guess.keep(dayOnly ? "recent dates" : "a timestamp");
    }

    private Guess number() {
        boolean longNumbers = all(value -> value.length() > 12) && !NameHints.EVENT_TIME.test(name);
        Optional<Guess> format = longNumbers ? commonFormat() : Optional.empty();
        if (format.isPresent()) {
            return format.get();
        }
        if (share(DEGREES) > 0.5
                && (name.contains("position")
                        || !NameHints.QUANTITY.or(NameHints.EVENT_TIME).test(name))) {
            return Guess.of("could be coordinates", "coordinate", "number");
        }
        if (NameHints.SENSITIVE.test(name) && !NameHints.QUANTITY.test(name)) {
            return Guess.of("named like a sensitive trait", Rules.NULL, Rules.BLANK);
        }
        if (NameHints.QUANTITY.or(NameHints.CODE).test(name)) {
            return Guess.keep("a counter, amount or reference");
        }
        if (NameHints.EVENT_TIME.test(name) && all(EPOCH.or(value -> value.length() < 7))) {
            return Guess.keep("a time or duration");
        }
        if (present && share(COMPACT_DATE.or(ValueFormats.matches("19\\d\\d|20[01]\\d"))) > 0.8) {
            return Guess.weak("could be dates of birth", "number");
        }
        if (present ? all(ValueFormats.matches("-?\\d{1,3}(?:\\.\\d\\d?0*)?")) : traits.contains(Trait.NARROW)) {
            return Guess.weak(present ? "small numbers" : "a counter", Rules.KEEP);
        }
        return present && all(ValueFormats.matches("\\d{5,}"))
                ? Guess.weak("long numbers that could identify someone", "digits", "number")
                : Guess.weak("numbers of unknown meaning", "number");
    }

    private Guess binary() {
        boolean digests = all(value -> value.length() >= 2 + 2 * 8 && value.length() <= 2 + 2 * 64)
                && distinct.stream().map(String::length).distinct().count() <= 1
                && all(PRINTABLE_BYTES.negate());
        return digests ? identifier(NameHints.IDENTIFIER.test(name), "hash") : Guess.weak("binary data", "hash");
    }

    /** Random values are safe as surrogate keys, but a session's key is a secret. */
    private Guess identifier(boolean likeKey, String rule) {
        if (NameHints.SECRETS_TABLE.test(table)
                && !(name.endsWith("_id") && !NameHints.SECRETS_TABLE.test(name.replace("_id", "")))) {
            return Guess.of("random values that may grant access", rule);
        }
        return (likeKey && !NameHints.TRACKING_ID.test(name)) || traits.contains(Trait.KEY)
                ? Guess.keep("a random or hashed surrogate key")
                : Guess.weak("could be tokens or hashes of personal values", rule);
    }

    private Guess text(Optional<Guess> named) {
        Optional<Guess> format = commonFormat();
        if (format.isPresent()) {
            return format.get();
        }
        if (present && all(SWITCH) && !(named.isPresent() && NameHints.SENSITIVE.test(name))) {
            return Guess.keep("a switch");
        }
        if (named.isPresent()) {
            boolean logins =
                    present && named.get().rules().contains("username") && all(value -> value.matches("[a-z\\d_.-]+"));
            return logins ? Guess.of(named.get().reason(), "username") : named.get();
        }
        Guess guess = unnamedText();
        return (guess.keeps() ? distinct : evenlySpaced(distinct, TESTED_VALUES))
                        .stream().anyMatch(value -> ValueFormats.of(value).isPresent())
                ? Guess.weak("some values are personal or secret" + rowGroupHint(), "text")
                : guess;
    }

    private Guess unnamedText() {
        if (present && all(ValueFormats.DATE)) {
            return date(all(value -> value.length() == 10));
        }
        if (present && all(value -> value.length() >= 16) && share(ValueFormats::random) > 0.8) {
            return identifier(
                    NameHints.IDENTIFIER.test(name) && all(ValueFormats.UUID.or(ValueFormats.DIGEST)),
                    all(ValueFormats.UUID) ? "uuid" : "hash");
        }
        if (NameHints.ACTOR.test(name)) {
            return Guess.weak("names a user", "username");
        }
        if (NameHints.SETTING_VALUE.test(name)) {
            return Guess.weak("values of many kinds" + rowGroupHint(), "text");
        }
        return vocabulary().orElseGet(this::freeText);
    }

    private Optional<Guess> vocabulary() {
        if (traits.contains(Trait.LOOKUP)
                && (NameHints.LABEL.or(NameHints.CODE).test(name) || traits.contains(Trait.KEY))) {
            return Optional.of(LOOKUP_LABEL);
        }
        // A state such as "ok" or "major" is somebody's first name too.
        double people = share(value -> KeyNames.isPerson(value) && !KeyNames.isKnown(value));
        if (!all(CODE_LIKE) || (people > 0.3 && (!NameHints.CODE.test(name) || people * distinct.size() > 1.5))) {
            return Optional.empty();
        }
        boolean couldBeProse = values.isEmpty() && !traits.contains(Trait.NARROW) && PROSE_OR_CODE.test(name);
        boolean closedSet = repeats(3) || distinct.size() <= (share(NUMBERED) > 0.5 ? 12 : 100);
        if (NameHints.CODE.test(name) && !couldBeProse && closedSet) {
            return Optional.of(Guess.keep("a type, state or code that the application reads"));
        }
        if (traits.contains(Trait.KEY_VALUE_TABLE)
                && !NameHints.SECRETS_TABLE.test(table)
                && (NameHints.SETTING.test(name)
                        || name.equals("name")
                        || (name.equals("path") && NameHints.SETTINGS_TABLE.test(table)))) {
            return Optional.of(Guess.weak("names of settings", Rules.KEEP));
        }
        // One value in all rows may be a shared secret, and a few rows prove nothing.
        boolean few = values.size() >= 20 && distinct.size() >= 2 && distinct.size() <= 20 && repeats(8);
        return few && all(WORD) && !NameHints.PEOPLE.test(name) && !name.endsWith("name")
                ? Optional.of(Guess.weak("a few words that repeat", Rules.KEEP))
                : Optional.empty();
    }

    private Guess freeText() {
        if (values.isEmpty()) {
            return Guess.weak("text with no values to judge by", NameHints.IDENTIFIER.test(name) ? "hash" : "text");
        }
        if (all(ValueFormats.matches("[\\d ().,/+-]+"))) {
            return Guess.weak("numbers that could identify someone", "digits");
        }
        return all(value -> !StringUtils.containsWhitespace(value))
                ? Guess.weak("codes or names that could identify someone", "characters")
                : Guess.weak("free text", "text");
    }

    private String rowGroupHint() {
        return NameHints.SETTING_VALUE.test(name) ? "; a row group can keep those that the application needs" : "";
    }

    /** The format of nearly all values. */
    private Optional<Guess> commonFormat() {
        List<String> tried = evenlySpaced(distinct, TESTED_VALUES);
        return majority(tried.stream().flatMap(value -> ValueFormats.of(value).stream()), 0.8 * tried.size());
    }

    /** The element that occurs more than this many times, which must be at least half of all. */
    public static <T> Optional<T> majority(Stream<T> elements, double times) {
        Map<T, Long> counts = elements.collect(groupingBy(element -> element, counting()));
        counts.values().removeIf(count -> count <= times);
        return counts.keySet().stream().findAny();
    }

    private boolean repeats(int times) {
        return values.size() >= times * distinct.size();
    }

    private boolean all(Predicate<String> test) {
        return distinct.stream().allMatch(test);
    }

    private double share(Predicate<String> test) {
        List<String> tried = evenlySpaced(distinct, TESTED_VALUES);
        return tried.stream().filter(test).count() / (double) Math.max(1, tried.size());
    }

    /** At most so many elements, at even distances. */
    public static <T> List<T> evenlySpaced(List<T> all, int most) {
        int count = Math.min(most, all.size());
        return IntStream.range(0, count)
                .mapToObj(i -> all.get(i * all.size() / count))
                .toList();
    }
}
