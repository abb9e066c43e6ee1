package dev.recordferry.masking.classify;

import static dev.recordferry.masking.rules.EnglishWords.KNOWN_FIRST_NAMES;
import static dev.recordferry.masking.rules.EnglishWords.KNOWN_LAST_NAMES;

import dev.recordferry.masking.nested.JsonText;
import dev.recordferry.model.DataType;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Distinguishes a program's identifiers, such as field names, from data, such as people's names. */
public final class KeyNames {

    /** As stores that forbid dots in keys make applications write it: {@code ann_at_corp_com}. */
    private static final Predicate<String> ESCAPED_ADDRESS =
            ValueFormats.matches(".+_at_.+_(?:[a-z]{2}|com|org|net|edu|gov)(?<!_id|_ms|_ts|_by|_at|_on)|.+_.+_com");

    private KeyNames() {}

    /** Whether a key looks like an id, an address or a person's name. */
    public static boolean isData(String key) {
        boolean likeName = JsonText.FIELD_NAME.matcher(key).matches();
        return !likeName || ValueFormats.random(key) || (isPerson(key) && !isKnown(key));
    }

    /** Whether a key is data, or has a person's full name or address among its words. No suggestion names such a key. */
    public static boolean containsData(String key) {
        String name = NameHints.words(key);
        String[] words = StringUtils.split(name, '_');
        return isData(key)
                || ESCAPED_ADDRESS.test(name)
                || IntStream.range(1, words.length)
                        .anyMatch(i -> KNOWN_FIRST_NAMES.contains(words[i - 1])
                                && KNOWN_LAST_NAMES.contains(words[i])
                                && !known(words[i - 1])
                                && !known(words[i]));
    }

    /** Whether an object is named like a map of people, such as {@code read_by}, and has no key of a record. */
    public static boolean arePeople(String object, Collection<String> keys) {
        return NameHints.KEYED_BY_PEOPLE.test(NameHints.words(object))
                && keys.stream().noneMatch(KeyNames::isKnown);
    }

    /** Whether a key is one of the words that schemas commonly use. */
    public static boolean isKnown(String key) {
        String name = NameHints.words(key);
        return Arrays.stream(name.split("_", -1)).noneMatch(word -> isPerson(word) && !known(word)) && known(name);
    }

    /** Whether a text is like {@code Ann}, {@code ann.smith} or {@code annsmith7}. */
    static boolean isPerson(String text) {
        String name = NameHints.words(text).replace("_", "");
        return KNOWN_FIRST_NAMES.contains(name)
                || IntStream.range(1, Math.min(name.length(), 12))
                        .anyMatch(end -> KNOWN_LAST_NAMES.contains(name.substring(end))
                                && (end == 1 ? name.length() > 5 : KNOWN_FIRST_NAMES.contains(name.substring(0, end))));
    }

    private static boolean known(String name) {
        return NameHints.of("", name, DataType.Kind.TEXT).isPresent() || NameHints.COMMON.test(name);
    }
}
